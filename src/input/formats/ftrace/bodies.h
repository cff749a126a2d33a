/* The part of a line that is the event itself, which ftrace, trace-cmd and perf print alike. */
#pragma once

#include "base/intmap.h"
#include "input/files/recording.h"
#include "input/formats/ftrace/head.h"

struct bodies {
	struct recording *recording;
	struct intmap places; /* in `kinds`, plus one, by a hash of the printed name */
	GPtrArray *kinds;
	struct intmap calls; /* each thread's latest raw syscall, plus one */
};

struct bodies bodies_new(struct recording *recording);
void bodies_clear(struct bodies *bodies);

/* Begins an event with the contexts of `head`. */
void bodies_begin(struct recording *recording, struct slice name, const struct line_head *head);

/*
 * Begins the event `name`, which may have its system, and adds the fields in `text`. False if they
 * are not what that event has.
 */
bool bodies_read(struct bodies *bodies, const struct line_head *head, struct slice name,
		 const char *text);
