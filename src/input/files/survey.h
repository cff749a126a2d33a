/* A first pass over the CTF traces, to learn what is needed to put other files on their clocks. */
#pragma once

#include "input/options.h"

/* A kernel message, at the time that the tracer gave it. */
struct printk {
	int64_t ts;
	char *text;
};

/* What the survey learnt of one trace. Strings that the trace does not give are NULL. */
struct landmark {
	char *path, *hostname, *clock_uuid, *kernel, *machine;
	bool is_kernel;
	int64_t clock_offset; /* 0 if it has no wall clock */
	int64_t first;        /* by its own clock */
	GArray *printks;
};

struct landmark *landmark_new(const struct source *source);
void landmark_free(void *data);

/* Keeps the event's text if it is a kernel message. */
void landmark_note(struct landmark *landmark, const struct event *event);

/*
 * A landmark for each CTF trace that has events, in an array that owns them. With `wants_printks`
 * it reads the whole of any channel that records kernel messages.
 */
GPtrArray *survey(const GPtrArray *folders, const struct input_options *options,
		  bool wants_printks);
