/* Matches the threads of two traces by family: the threads that share a name and an ancestry. */
#pragma once

#include "analysis/diff/diff_row.h"
#include "query/table.h"

/* One of the two traces, and the range and host of it that are compared. */
struct run {
	struct store *store;
	struct scan scan;
};

struct family {
	const struct family *parent; /* or NULL */
	const char *name;
	bool is_process;  /* its members are main threads, which never match the others */
	bool has_births;  /* some member was born during a trace */
	bool is_workload; /* it is what both traces are about, or descends from that */
	guint index;      /* in order of first sight */

	/* These two cover only the members that are alive within the range. */
	int64_t count[SIDES];
	const struct thread_entry *longest[SIDES];
};

struct families {
	GPtrArray *all;            /* the first stands for threads that a trace does not name */
	struct family **of[SIDES]; /* by thread id */
	size_t thread_counts[SIDES];
	bool has_workload;                           /* both traces started the same one */
	const struct thread_entry *workloads[SIDES]; /* if so */
};

/* The result borrows names and threads from the stores. */
struct families *families_new(const struct run runs[SIDES]);
void families_free(struct families *families);

/* Never NULL, whatever the id. */
const struct family *family_of(const struct families *families, enum side side, int64_t thread);

/* Its ancestors' names, from the top, or NULL if it has none. The caller frees it. */
char *family_ancestry(const struct family *family);

/* Whether the thread is on the run's host, and lives within its range. */
bool run_has(const struct run *run, const struct thread_entry *thread);

/* The part of its life that lies within that range. */
int64_t run_life(const struct run *run, const struct thread_entry *thread);

/*
 * The thread of the later trace with the same family and birth order as `before`, or the family's
 * last if it has fewer members. NULL if it has none.
 */
const struct thread_entry *families_match(const struct families *families,
					  const struct run runs[SIDES],
					  const struct thread_entry *before);
