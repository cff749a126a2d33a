/* What users may tune of what counts as worth showing. Set them before any other thread starts. */
#pragma once

#include "base/base.h"

/* Each is a duration. */
struct thresholds {
	int64_t irq_off, slow_disk, disk_sleep, fixed_sleep, lock_convoy, ready_while_idle;
	int64_t late_wakeup, real_time; /* or NONE, to go by the trace's usual latency */
};

extern struct thresholds thresholds;
