/* The arrays that analysis/cause.h and analysis/findings/finding.h declare. */
#include "analysis/findings/finding.h"
#include "causes/ids.h"

G_STATIC_ASSERT(CAUSE_IDS <= MAX_CAUSES + 1);

const uint8_t cause_count = CAUSE_IDS - 1;

#define CAUSE(id, name) [id] = &cause_##name,
const struct cause *const causes[] = {
#include "causes/list.h"
};
#undef CAUSE

#define CAUSE(id, name) #name,
const char *const cause_names[] = {
#include "causes/list.h"
	NULL,
};

const char *const finding_kind_names[] = {
	FINDING_KIND_NAMES,
#include "causes/list.h" /* NOLINT(readability-duplicate-include) */
	NULL,
};
