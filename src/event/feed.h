/* How the model hears of gaps and looks ahead, without knowing where events come from. */
#pragma once

#include "event/sources.h"

struct gap_listener {
	void (*opens)(void *data, const struct gap *gap);
	void (*closes)(void *data, const struct gap *gap);
	void *data;
};

struct lookahead {
	/*
	 * The next event called `name` on that CPU of that channel, or NULL if a gap or too many
	 * events come first. It is valid until the next call.
	 */
	const struct event *(*find)(void *data, const struct channel *channel, int32_t cpu,
				    const char *name);
	void *data;
};
