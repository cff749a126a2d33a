/* How slow work reports to, and is stopped by, another thread or process. NULL is allowed. */
#pragma once

#include "base/base.h"

#include <stdatomic.h>

struct progress {
	atomic_int permille;
	atomic_uint beats; /* changes as long as the work is getting somewhere */
	atomic_bool cancelled;
	atomic_bool is_ending; /* what is left gives no beats, but is sure to end */
};

static inline void progress_beat(struct progress *progress)
{
	if (progress)
		atomic_fetch_add_explicit(&progress->beats, 1, memory_order_relaxed);
}

static inline void progress_set(struct progress *progress, int64_t done, int64_t total)
{
	if (progress && total > 0)
		progress->permille = (int)(1000.0 * (double)CLAMP(done, 0, total) / (double)total);
	progress_beat(progress);
}

static inline bool progress_cancelled(const struct progress *progress)
{
	return progress && atomic_load_explicit(&progress->cancelled, memory_order_relaxed);
}
