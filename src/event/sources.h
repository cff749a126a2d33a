/* Where events come from: hosts, their traces, the channels of those, and what they miss. */
#pragma once

#include "base/aliases.h"
#include "event/event.h"

/* How a host's clock is brought onto the common axis. All zeros leaves it as it is. */
struct host_clock {
	int64_t anchor, offset; /* at this epoch time of its own, this is added */
	double drift;
	int64_t accuracy; /* against the first host's, or NONE */
	uint32_t group;   /* the first of the hosts with which it is synchronised */
	bool is_fitted;   /* by events alone, all the way from the first host */
	int64_t packets, early_before,
		early_after; /* received from other hosts; before they were sent */
	uint32_t runs_on;
	GArray *vcpus; /* if it is a guest: for each CPU, a tid on `runs_on`, as int64_t */
};

static inline int64_t clock_correct(const struct host_clock *clock, int64_t epoch)
{
	return wrapping_add(wrapping_add(epoch, clock->offset),
			    (int64_t)(clock->drift * (double)wrapping_sub(epoch, clock->anchor)));
}

/* One boot of one machine. */
struct host {
	uint32_t id;
	char *name;
	const struct host_clock *clock; /* NULL if it is the only one */
};

/* One trace, which may span several folders. Strings that it does not give are NULL. */
struct source {
	uint32_t id;
	const struct host *host;
	char *path, *uuid, *clock_uuid;
	char *hostname, *kernel, *machine, *tracer;
	const char *reader;
	bool is_kernel;
	bool is_placed;       /* `clock_offset` was worked out for it, and is final */
	int64_t clock_offset; /* epoch time less raw clock time */
	int64_t bytes;
};

/* Streams that were set up to record the same events. */
struct channel {
	uint32_t id;
	const struct source *source;
	GHashTable *declared; /* the names of the events that it could have recorded */
	GArray *cpus;         /* of int32_t: one entry for each stream that belongs to a CPU */
};

enum gap_kind {
	GAP_LOST,
	GAP_DAMAGED,
	GAP_UNRECORDED,
};

/* A stretch of one stream from which events may be missing. */
struct gap {
	enum gap_kind kind;
	const struct channel *channel;
	int32_t cpu;             /* or NO_CPU */
	int64_t from, to;        /* `to` is FOREVER if the stream never resumes */
	int64_t events, packets; /* how many were lost, or NONE */
	char *detail;
	bool is_open_ended; /* it lasted to the end of the trace, where `to` has been cut */
};

/* What an older store knew of a place in code. The texts are interned, and may be NULL. */
struct known_site {
	const char *name, *place, *module;
	unsigned flags;
};

/* Owns everything in it. Each thing's id is its index. */
struct sources {
	GPtrArray *hosts, *list, *channels, *classes;
	GPtrArray *warnings; /* strings for the user */
	GPtrArray *aliases;  /* for paths and warnings, before the user sees them */
	GArray *known_sites; /* of struct known_site, by id less one, if a store is the source */
	GHashTable *class_index;
	int64_t traced_from; /* the first event that is not a log's */
};

struct sources *sources_new(void);
void sources_free(struct sources *sources);

struct host *sources_add_host(struct sources *sources, const char *name);
struct source *sources_add_source(struct sources *sources, const char *path);
struct channel *sources_add_channel(struct sources *sources, const struct source *source);

/* Takes `class`. Returns the channel's one class with that name and layout. */
const struct event_class *sources_add_class(struct sources *sources, const struct channel *channel,
					    struct event_class *class);

void sources_warn(struct sources *sources, const char *format, ...) G_GNUC_PRINTF(2, 3);
