/* The trouble that the kernel reports in its log, whether a trace or a log file has the lines. */
#pragma once

#include "dialect/kernel_log.h"
#include "model/cpus.h"

extern struct tracker kernel_log_tracker;

/* Later trackers read reports in their handlers of these events. */
#define KERNEL_LOG_HANDLERS(run)                                                                   \
	{ "printk:console", NULL, run },                                                           \
	{                                                                                          \
		"ttop:message", NULL, run                                                          \
	}

/* What the message in hand reports. */
const struct kernel_report *kernel_log_report(const struct current_event *ev);

/* The thread that it names, or NULL. */
struct thread *kernel_log_subject(const struct current_event *ev);
