/* What users may tune of what counts as worth showing. Set them before any other thread starts. */
#pragma once

#include "analysis/cause.h"

/* Each is a duration. */
struct thresholds {
	int64_t disk_sleep, ready_while_idle, slow_request;
	int64_t late_wakeup, real_time; /* or NONE, to go by the trace's usual latency */
};

extern struct thresholds thresholds;

/* The user's choice, or else the cause's own. */
int64_t cause_threshold(uint8_t cause);
void cause_set_threshold(uint8_t cause, int64_t threshold);
