/* What the numbers in the state dump's description of a thread mean. */
#pragma once

/* Its `status`. */
enum dump_status {
	DUMP_WAIT_FORK = 1,
	DUMP_WAIT_CPU,
	DUMP_EXIT,
	DUMP_ZOMBIE,
	DUMP_WAIT,
	DUMP_RUN,
	DUMP_DEAD
};

/* Its `type`. */
enum dump_type {
	DUMP_USER_THREAD,
	DUMP_KERNEL_THREAD
};
