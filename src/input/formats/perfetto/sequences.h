/*
 * Each writer's packets are a sequence, which has defaults, clocks and interned things of its own.
 */
#pragma once

#include "input/formats/perfetto/wire.h"

#define CLOCKS 128

enum {
	CLOCK_OF_DAY = 1,
	CLOCK_OF_TRACE = 6 /* the one that counts from boot, which ftrace uses too */
};

struct perfetto_clock {
	int64_t offset; /* the trace's time less its own */
	int64_t unit, value;
	bool is_known, is_incremental;
};

struct sequence {
	int64_t default_clock, default_track;
	int64_t last_time; /* for the old kind of track event, which gives only the time since */
	GHashTable *interned, *clocks;
};

struct sequences {
	GHashTable *by_id;
	struct perfetto_clock clocks[CLOCKS / 2]; /* those that all share */
};

/* The kinds of InternedData. */
enum interned {
	INTERNED_EVENT_NAME = 2,
	INTERNED_FUNCTION_NAME = 5,
	INTERNED_FRAME = 6,
	INTERNED_STACK = 7,
	INTERNED_PATH = 17,
	INTERNED_MAPPING = 19,
};

struct sequences sequences_new(void);
void sequences_clear(struct sequences *all);

/* The packet's sequence, with what the packet says of it taken in. NULL if there are too many. */
struct sequence *sequences_follow(struct sequences *all, struct scanner packet);

/* The packet's time on the trace's clock, or NONE. Ask once, since it may be only an increment. */
int64_t sequence_time(struct sequences *all, struct sequence *sequence, struct scanner packet);

/* The message with this id, or an empty one. */
struct scanner sequence_interned(const struct sequence *sequence, enum interned kind, int64_t id);

/* The same for those that hold only a text. */
struct slice sequence_text(const struct sequence *sequence, enum interned kind, int64_t id);
