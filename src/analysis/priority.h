/* A thread's priority at one instant, and priorities in words. */
#pragma once

#include "store/store.h"

/* Both are NONE if unknown. They differ while a lock's waiter has lent the thread its own. */
struct priority {
	int64_t now, own;
};

/* From when it last got a CPU before `ts`, or first after it. */
struct priority priority_at(struct store *store, int64_t thread, int64_t ts);

/* Appends "real-time 80" or "nice 0". */
void describe_priority(GString *out, int64_t prio);

/* Appends " (real-time 80, above its 50)", or nothing if there is nothing to tell. */
void describe_rivalry(GString *out, struct priority theirs, struct priority own);
