/* The id and the descriptor of each cause, and what many of them need. */
#pragma once

#include "analysis/cause.h"

/* For `needs`: the syscall in which each thread waits. */
#define NEEDS_SYSCALLS                                                                             \
	"sched:sched_switch syscalls:sys_enter | sched:sched_switch raw_syscalls:sys_enter"

enum cause_id {
	NO_CAUSE,
#define CAUSE(id, name) id,
#include "causes/list.h"
#undef CAUSE
	CAUSE_IDS
};

#define CAUSE(id, name) extern const struct cause cause_##name;
#include "causes/list.h"
#undef CAUSE
