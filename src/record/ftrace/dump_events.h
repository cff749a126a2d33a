/* The events of the state dump, written as pages of a ring buffer so that trace-cmd reads them. */
#pragma once

#include "base/bytes.h"
#include "record/ftrace/pages.h"

/* dump_events.c gives the numbers and the texts of each, in order. */
enum dump_event {
	DUMP_PROCESS,
	DUMP_PID_NAMESPACE,
	DUMP_CGROUP,
	DUMP_FILE,
	DUMP_SOCKET,
	DUMP_MAPPING,
	DUMP_BLOCK_DEVICE,
	DUMP_EVENTS
};

struct dump_writer {
	int fd;
	struct page_shape shape;
	struct bytes page; /* starts empty */
	int64_t last_ts;
};

/* `ts` must not go back. Long texts are cut. */
void dump_add(struct dump_writer *writer, enum dump_event event, int64_t ts, const int64_t *numbers,
	      const char *const *texts);

/* Writes the page in hand, if there is one. */
void dump_flush(struct dump_writer *writer);

/* As tracefs would give it. The caller frees it. */
char *dump_format(enum dump_event event);
