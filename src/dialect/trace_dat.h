/* The numbers of trace-cmd's file format, from trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). */
#pragma once

#define DAT_MAGIC "\x17\x08\x44tracing"

/* In version 7, a section has the id of the option that points to it. */
enum dat_option {
	DAT_DONE,
	DAT_DATE,
	DAT_CPUSTAT,
	DAT_BUFFER,
	DAT_TRACECLOCK,
	DAT_UNAME,
	DAT_OFFSET = 7,
	DAT_VERSION = 9,
	DAT_TIME_SHIFT = 12,
	DAT_TSC2NSEC = 14,
	DAT_HEADER_INFO = 16,
	DAT_FTRACE_EVENTS,
	DAT_EVENT_FORMATS,
	DAT_KALLSYMS,
	DAT_PRINTK,
	DAT_CMDLINES,
};

/*
 * A page of the kernel's ring buffer starts with a time, and then a long with its length and these.
 */
#define PAGE_MISSED_EVENTS (UINT32_C(1) << 31)
#define PAGE_MISSED_STORED (UINT32_C(1) << 30)
#define PAGE_LENGTH_MASK (PAGE_MISSED_STORED - 1)

/* The system, and the instance, of the events that ttop's recorder makes from /proc. */
#define STATE_DUMP_SYSTEM "state_dump"

/*
 * How the version option begins in a file of ttop's, which has the formats of enabled events only.
 */
#define OWN_DAT_VERSION "ttop "
