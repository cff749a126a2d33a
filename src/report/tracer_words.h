/* How to ask the tracer that made a trace for more. */
#pragma once

#include "store/store.h"

struct tracer_words {
	const char *command; /* which takes events; NULL where only ttop record is advised */
	const char *stacks;  /* what adds the kernel's stacks */
	const char *buffer;  /* what to make greater when events are lost */
	bool is_lttng;       /* it has names of its own for events */
};

/* Those of the kernel's tracer, if the store has several. Never NULL. */
const struct tracer_words *tracer_words(struct store *store);
