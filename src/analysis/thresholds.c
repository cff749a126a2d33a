#include "analysis/thresholds.h"

struct thresholds thresholds = {
	.irq_off = 10 * MILLISECOND,
	.slow_disk = 50 * MILLISECOND,
	.disk_sleep = 100 * MILLISECOND,
	.fixed_sleep = 50 * MILLISECOND,
	.lock_convoy = 20 * MILLISECOND,
	.ready_while_idle = 10 * MILLISECOND,
	.late_wakeup = NONE,
	.real_time = NONE,
};
