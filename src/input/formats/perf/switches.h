/* perf's own records of context switches, which it takes without the tracepoint. */
#pragma once

#include "input/files/recording.h"

struct perf_switch {
	int64_t tid, pid;
	struct slice name, next_name;
	bool is_out, is_preempted;
	int64_t next; /* or NONE if only this thread was followed */
};

void perf_add_switch(struct recording *recording, const struct perf_switch *change, int64_t ts,
		     int64_t cpu);
