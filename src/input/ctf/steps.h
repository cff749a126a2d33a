/* The part of compiling a plan that turns the type of one scope into steps. */
#pragma once

#include "input/ctf/plan_types.h"

struct compiler {
	struct plan *plan;
	GError **error;
	enum ctf_scope scope;
	struct step *roots[SCOPE_COUNT];
	struct step *open[FIELD_MAX_DEPTH + 1]; /* the steps around the one being made */
	size_t depth, field_count;

	/*
	 * A stream's fields get the odd registers, and these stay valid for all its events. Each
	 * event class reuses the even ones.
	 */
	uint16_t event_registers, stream_registers;

	const char *clock; /* the one that the stream's timestamps name */
	bool has_clock, header_is_used;
	size_t event_ids; /* the sum of the highest ids of the stream classes so far */
};

void *plan_allocate(struct plan *plan, size_t count, size_t size);

/* Sets compiler->roots[scope], to NULL if there is no type. Earlier scopes must be compiled. */
bool compile_scope(struct compiler *compiler, enum ctf_scope scope, const struct ctf_type *type);
