/*
 * Metadata compiled for decoding. Names are resolved here, once: a field that another one
 * depends on leaves its value in a register. Most event classes of a little-endian trace need no
 * decoding at all, and their plan is just where the strings are.
 */
#pragma once

#include "event/event.h"
#include "input/ctf/metadata.h"

#define PLAN_REGISTERS 256
#define PLAN_MAX_FIELDS 1000000
#define PLAN_MAX_MEMBERS 10000 /* of one structure, where names are found by a plain search */

enum step_kind {
	STEP_NUMBER,
	STEP_STRING,
	STEP_CHARS,
	STEP_STRUCT,
	STEP_REPEAT,
	STEP_VARIANT
};

struct choice {
	int64_t low, high;
	uint32_t option;
};

/* One use of a type. */
struct step {
	enum step_kind kind;
	const char *name;
	const struct ctf_type *type;
	enum ctf_role role;
	uint32_t bits, size, align;
	bool is_big, is_signed;
	bool is_verbatim; /* of fixed `size`, and in the trace as it would be packed */
	uint16_t saves;   /* the register that gets its value, or 0 */
	uint16_t needs;   /* the register that holds its length or choice, or 0 */
	uint32_t length;
	uint32_t child_count, choice_count;
	struct step **children;
	struct choice *choices;
};

struct event_plan {
	const char *name;
	const struct step *scopes[3]; /* common context, own context, payload; any may be NULL */

	/* If `is_verbatim`, the event is runs[0] bytes, a string, runs[1] bytes, and so on. */
	bool is_verbatim;
	uint32_t string_count;
	uint32_t *runs;

	const struct event_class *class; /* for the reader to set, at first use */
};

/* The event headers of LTTng, whose usual forms are read without following steps. */
enum header_shape {
	HEADER_OTHER,
	HEADER_COMPACT,
	HEADER_LARGE
};

#define SHORTCUTS 512

/* An event of a fixed size that the reader has met, in the few bytes that it needs of it. */
struct shortcut {
	const struct event_class *class; /* NULL if unused */
	uint32_t id, size;
};

struct stream_plan {
	uint64_t id;
	const struct step *packet_context, *event_header;
	enum header_shape shape;
	bool has_clock;
	const struct ctf_clock *clock; /* NULL if the metadata declares none */
	GPtrArray *events;             /* of struct event_plan, by id, with holes */
	struct shortcut *shortcuts;    /* by the low bits of ids; for the reader to fill */
};

struct plan {
	struct metadata *metadata;
	const struct step *packet_header;
	GPtrArray *streams;
	GPtrArray *memory;
};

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
