/*
 * What makes the index of one window differ from the full one. It takes what is still true from
 * the state dump, draws no conclusion from waits that its end cuts, and marks the store.
 */
#pragma once

#include "input/input.h"
#include "model/setup.h"
#include "store/rows.h"

/* The stretch to index, to which provisional_margin() is added. */
struct window_order {
	const char *from, *to; /* as the user gave them; one that is NULL is the trace's own */
	int64_t at;            /* an instant, if both are NULL; FOREVER is the end */
	bool is_required;      /* fail, where otherwise the whole trace would be indexed */
};

struct provisional;

/* In bytes of the trace. */
int64_t provisional_margin(void);

/* Narrows an unread input. NULL if that cannot be done, or would save nothing. */
struct provisional *provisional_new(struct input *input, const struct window_order *order,
				    const struct model_setup *setup);
void provisional_free(struct provisional *provisional);

/* For the model, in place of the one that was given. */
const struct model_setup *provisional_setup(const struct provisional *provisional);

/* Corrects the trace's row, once all events are read and before the model is saved. */
void provisional_mark(const struct provisional *provisional, struct trace_row *trace);
