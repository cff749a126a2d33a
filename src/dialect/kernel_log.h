/* The lines with which the kernel reports trouble in its log, from Linux 2.6.32 on. */
#pragma once

#include "base/words.h"

enum report_kind {
	REPORT_NONE,
	REPORT_OOM_INVOKED, /* by the thread `name` */
	REPORT_OOM_CGROUP,  /* `object` is the victim's; if it is NULL, the next message is */
	REPORT_OOM_KILL,
	REPORT_CRASH, /* a process got `signal` for a fault of its own */
	REPORT_SUSPEND,
	REPORT_RESUME,
	REPORT_HUNG_TASK,
	REPORT_LOCKUP,
	REPORT_RCU_STALL,
	REPORT_OOPS,
	REPORT_IO_ERROR, /* `object` is the disk */
};

/* What the line does not say is NULL or NONE. */
struct kernel_report {
	enum report_kind kind;
	int64_t tid, cpu, dur, bytes, signal;
	char *name, *object;
};

/* Replaces `report`, which is all zeros or the result of an earlier call. */
void kernel_report_read(struct kernel_report *report, struct slice line);
void kernel_report_clear(struct kernel_report *report);
