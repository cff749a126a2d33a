/* Names and mappings. perf has records for them, but in ttop they travel with the samples. */
#pragma once

#include "base/words.h"

struct perf_tasks;

struct perf_mapping {
	uint64_t start, size, offset;
	const char *path, *build_id; /* interned; the second may be NULL */
	bool is_told;
};

struct perf_tasks *perf_tasks_new(void);
void perf_tasks_free(struct perf_tasks *tasks);

void perf_tasks_rename(struct perf_tasks *tasks, int64_t tid, struct slice name);
void perf_tasks_fork(struct perf_tasks *tasks, int64_t parent_pid, int64_t parent_tid, int64_t pid,
		     int64_t tid);
void perf_tasks_map(struct perf_tasks *tasks, int64_t pid, struct perf_mapping mapping);
/* The process runs another program, or has ended. */
void perf_tasks_unmap(struct perf_tasks *tasks, int64_t pid);
void perf_tasks_add_build_id(struct perf_tasks *tasks, struct slice path, const char *build_id);

/* Interned, or NULL. */
const char *perf_tasks_name(const struct perf_tasks *tasks, int64_t tid);

/*
 * If the address lies in a mapping that has not been told of yet, appends its line for perf_maps.
 */
void perf_tasks_tell(struct perf_tasks *tasks, int64_t pid, uint64_t address, GString *maps);

/* Has the process's mappings told of again. */
void perf_tasks_retell(struct perf_tasks *tasks, int64_t pid);
