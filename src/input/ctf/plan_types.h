/* The structures of a decoding plan. plan.h says what a plan is, and makes one. */
#pragma once

#include "event/event.h"
#include "input/ctf/metadata.h"

#define PLAN_REGISTERS 256
#define PLAN_MAX_FIELDS 1000000
/* Members of one structure; limited because names are found by linear search. */
#define PLAN_MAX_MEMBERS 10000

enum step_kind {
	STEP_NUMBER,
	STEP_STRING,
	STEP_CHARS,
	STEP_STRUCT,
	STEP_REPEAT,
	STEP_OPTIONAL, /* it becomes a list of no element or one */
	STEP_VARIANT
};

struct choice {
	int64_t low, high;
	uint32_t option;
};

/* How to decode one field. A type that is used in several places gets a step for each. */
struct step {
	enum step_kind kind;
	const char *name;
	const struct ctf_type *type;
	enum ctf_role role;
	uint32_t bits, size, align;
	bool is_big, is_signed;
	bool is_verbatim; /* it has a fixed `size`, and its bytes can be copied without decoding */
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

/* The class and size of a fixed-size event, cached by id so that the fast path needs no plan. */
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
	GPtrArray *events;             /* of struct event_plan, by id less `first_id`, with holes */
	uint64_t first_id;
	struct shortcut *shortcuts; /* by the low bits of ids; for the reader to make */
};

struct plan {
	struct metadata *metadata;
	const struct step *packet_header;
	GPtrArray *streams;
	GPtrArray *memory;
	uint16_t registers; /* the highest that a step saves to */
};

static inline struct event_plan *plan_of_event(const struct stream_plan *stream, uint64_t id)
{
	return id - stream->first_id < stream->events->len
		       ? stream->events->pdata[id - stream->first_id]
		       : NULL;
}
