/* A thread's priority at one instant. */
#pragma once

#include "store/store.h"

/* Both are NONE if unknown. They differ while a lock's waiter has lent the thread its own. */
struct priority {
	int64_t now, own;
};

/* From when it last got a CPU before `ts`, or first after it. */
struct priority priority_at(struct store *store, int64_t thread, int64_t ts);
