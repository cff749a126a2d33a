/* One delay of one thread, explained in sentences whose parts add up to it. */
#pragma once

#include "base/progress.h"
#include "report/explanation.h"
#include "store/store.h"

/* Explains the delay at `ts` or, if the thread is running then, its last. See explanation_new(). */
GArray *why_at(struct store *store, const struct thread_entry *thread, int64_t ts,
	       struct progress *progress);

/* The same for all that the thread did and waited for in a range. */
GArray *why_over(struct store *store, const struct thread_entry *thread, int64_t from, int64_t to,
		 struct progress *progress);
