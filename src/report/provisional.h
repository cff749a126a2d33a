/* Tells a provisional store, which indexes one stretch of its trace, from a whole one. */
#pragma once

#include "query/table.h"

static inline bool is_provisional(const struct catalog *catalog)
{
	return catalog->trace.recorded & RECORDED_PROVISIONAL;
}

/* Whether the trace goes on after the stretch. */
static inline bool provisional_ends_early(const struct catalog *catalog)
{
	return is_provisional(catalog) && catalog->trace.until < catalog->trace.expected;
}

/* Where the stretch begins. It ends at `trace.until`. */
int64_t provisional_from(const struct catalog *catalog);

/* Closes a scan's open ends at the stretch, if there is one, so that rates are of that time. */
void provisional_narrow(const struct catalog *catalog, struct scan *scan);

/* "98.2 to 98.9 s of 99 s". The caller frees it. */
char *provisional_text(const struct catalog *catalog);
