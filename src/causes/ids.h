/* The id and the descriptor of each cause, for the causes themselves. */
#pragma once

#include "analysis/cause.h"

enum cause_id {
	NO_CAUSE,
#define CAUSE(id, name) id,
#include "causes/list.h"
#undef CAUSE
	CAUSE_IDS
};

#define CAUSE(id, name) extern const struct cause cause_##name;
#include "causes/list.h"
#undef CAUSE
