/*
 * The threads of a catalog. A trace may have millions, so only what every frame needs of each
 * lies in the open, and the rest of its row is packed.
 */
#pragma once

#include "base/bytes.h"
#include "store/rows.h"

#define NO_PID (-1)

/* See struct thread_row. */
struct thread_entry {
	int64_t ts, end;
	int32_t id, tid, pid, parent;
	uint32_t name, program;
	uint32_t packed; /* where the rest is */
	uint16_t host;
	uint16_t flags; /* those of its row, and ENTRY_HAS_FORMER_TID */
};

#define ENTRY_HAS_FORMER_TID (1U << 15)

struct tid_use {
	int32_t tid, thread;
};

struct thread_list {
	GArray *entries;
	GArray *tids; /* of struct tid_use, in order once the list is sealed */
	struct bytes packed;
};

void thread_list_init(struct thread_list *list);
void thread_list_clear(struct thread_list *list);

/* False if the row cannot be the next thread's. */
bool thread_list_add(struct thread_list *list, const struct thread_row *row);

/* Call once every thread is added. */
void thread_list_seal(struct thread_list *list);

/* The threads that ever had this tid, oldest first. */
const struct tid_use *thread_list_find(const struct thread_list *list, int64_t tid, size_t *count);

/* The whole row, or just its time in each state. */
struct thread_row thread_list_row(const struct thread_list *list, const struct thread_entry *entry);
void thread_list_times(const struct thread_list *list, const struct thread_entry *entry,
		       int64_t time[STATE_COUNT]);
