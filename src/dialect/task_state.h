/* What sched_switch's prev_state means, which depends on the kernel and on the tracer. */
#pragma once

#include "base/words.h"
#include "store/states.h"

enum state_bits {
	BITS_UNDECIDED, /* Linux 4.14 or later, or not known */
	BITS_OLD,       /* before Linux 4.14: 64 is dead */
	BITS_RAW,       /* the task's own state: 128 is dead, 1026 idle */
	BITS_REPORTED,  /* as /proc shows it: 16 and 32 are dead, 128 idle */
};

/* `kernel` is a release such as "4.15.0-29-generic", or NULL. */
enum state_bits task_state_bits(const char *kernel);

struct outgoing_task {
	const char *name;
	bool is_exiting;
	bool exits_are_traced;
};

/* The state that a thread leaves its CPU in. The values seen may settle *bits. */
enum state task_state_decode(enum state_bits *bits, int64_t prev_state, struct outgoing_task task);

/*
 * Turns letters into bits, as Linux 4.14 and later number them. A plugin is trace-cmd's or perf's.
 */
int64_t task_state_of_letters(struct slice letters, bool is_plugins);
