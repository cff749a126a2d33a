/* Turns traces into a store, in this process. */
#pragma once

#include "index/clocks.h"
#include "index/provisional.h"
#include "input/input.h"
#include "model/setup.h"
#include "store/write_thread.h"

/* Shared with the process that reads the growing store. */
struct index_control {
	_Atomic int64_t until; /* set before each commit */
	atomic_bool is_paused; /* the indexer waits while this holds, once it has committed */
};

struct index_order {
	struct discovery *discovery; /* gains what its archives hold */
	struct input_options input;
	struct clock_options clocks;
	const struct model_setup *setup;
	const char *path; /* an empty file */
	int64_t key;
	/*
	 * The sources of `discovery`, if it is to wait for them to grow. It then ends only by
	 * failing.
	 */
	const char *const *followed;
	const struct window_order *window; /* if only that is wanted, for a provisional store */

	/*
	 * If set, the store is committed often, and this is called, in another thread, each time.
	 */
	commit_hook on_commit;
	void *hook_data;
	struct index_control *control; /* needed with `on_commit` */
};

bool index_traces(const struct index_order *order, GError **error);
