/*
 * Metadata compiled for decoding. Names are resolved here, once: a field that another one
 * depends on leaves its value in a register. Most event classes of a little-endian trace need no
 * decoding at all, and their plan is just where the strings are.
 */
#pragma once

#include "input/ctf/plan_types.h"

/* Takes `metadata`. Fails as metadata_parse() does. */
struct plan *plan_compile(struct metadata *metadata, GError **error);
void plan_free(struct plan *plan);

struct stream_plan *plan_stream(const struct plan *plan, uint64_t id);

/* The class of the events that a plan decodes to. NULL if they would pass EVENT_MAX_SIZE. */
struct event_class *plan_class(const struct plan *plan, const struct event_plan *event);

/* Epoch time less the clock's own, in ns. False if that does not fit in 64 bits. */
bool clock_offset(const struct ctf_clock *clock, int64_t *ns);

int64_t cycles_to_ns_slowly(uint64_t frequency, uint64_t cycles);

static inline int64_t cycles_to_ns(uint64_t frequency, uint64_t cycles)
{
	return frequency == SECOND ? (int64_t)MIN(cycles, INT64_MAX - 1)
				   : cycles_to_ns_slowly(frequency, cycles);
}

static inline uint64_t stream_frequency(const struct stream_plan *stream)
{
	return stream->clock ? stream->clock->frequency : SECOND;
}
