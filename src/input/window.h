/* Narrows an input to one stretch of time, without reading the packets that lie elsewhere. */
#pragma once

#include "input/input.h"

/* Times count from the trace's first event, as they do without a window. */
struct window {
	int64_t from, to; /* `to` is FOREVER if it reaches the trace's end */
};

/* Sees the first events of each stream, where the state dump is, until it returns false. */
struct head_reader {
	bool (*read)(void *data, const struct channel *channel, const struct event *event);
	void *data;
};

/*
 * Widens `window` by about `margin` bytes of the trace, half on each side, and makes an unread
 * input give only its events. The time before it is an unrecorded gap on every CPU. False, and
 * the input is as it was, if it cannot seek or the window would be the whole trace.
 */
bool input_narrow(struct input *input, struct window *window, int64_t margin,
		  struct head_reader head);
