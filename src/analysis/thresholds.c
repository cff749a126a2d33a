#include "analysis/thresholds.h"

struct thresholds thresholds = {
	.disk_sleep = 100 * MILLISECOND,
	.ready_while_idle = 10 * MILLISECOND,
	.slow_request = 100 * MILLISECOND,
	.late_wakeup = NONE,
	.real_time = NONE,
};

static struct {
	bool is_set;
	int64_t threshold;
} choices[MAX_CAUSES + 1];

int64_t cause_threshold(uint8_t cause)
{
	return choices[cause].is_set ? choices[cause].threshold : causes[cause]->threshold;
}

void cause_set_threshold(uint8_t cause, int64_t threshold)
{
	choices[cause].is_set = true;
	choices[cause].threshold = threshold;
}
