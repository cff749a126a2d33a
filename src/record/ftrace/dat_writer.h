/* Writes a trace.dat of version 6, which every trace-cmd reads. */
#pragma once

#include "record/ftrace/pages.h"

struct dat_contents {
	const struct instance *instance;
	const GPtrArray *events; /* the tracepoints that are enabled */
	struct pages *pages;
	int64_t until;        /* as for pages_copy() */
	int dump;             /* a file of the state dump's pages */
	int64_t date;         /* epoch time less the trace's */
	const char *kallsyms; /* or NULL */
};

bool dat_write(const char *path, const struct dat_contents *contents, GError **error);
