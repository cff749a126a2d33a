/* What comes before the event in a line of ftrace's text: who, where and when. */
#pragma once

#include "base/words.h"

struct line_head {
	struct slice comm; /* empty if it is not known */
	int64_t tid, cpu, ts;
	int64_t pid, flags; /* each NONE unless the line has it */
	bool is_ticks;      /* `ts` is a count, and not ns */
	const char *rest;
};

/* Reads the kernel's usual form, its latency format, and trace-cmd's versions of both. */
bool ftrace_read_head(const char *line, struct line_head *head);
