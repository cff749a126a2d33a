/* Signals, as x86, arm, riscv, ppc and s390 number them. */
#pragma once

#include "base/base.h"

enum {
	SIGNAL_KILL = 9,
	SIGNAL_STOP = 19, /* the other three that stop a process follow it */
	SIGNAL_LAST_STOP = 22
};

/* The si_code of a signal that the kernel sends on its own account. */
#define SENT_BY_KERNEL 0x80

/* What a signal does to a process that has no handler for it. */
enum signal_action {
	ACTION_OTHER,
	ACTION_TERMINATE,
	ACTION_CORE
};

enum signal_action signal_action(int64_t signal);

/* Such as "SIGTERM" or "signal 40". The caller frees it. */
char *signal_name(int64_t signal);
