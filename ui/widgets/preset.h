/* A way of looking at a table. */
#pragma once

#include "base/base.h"

/* All but `name` and one of `table` and `sql` may be NULL. */
struct preset {
	const char *name, *help;
	char tab; /* the digit that shows it, or 0 */
	const char *table, *sql;
	const char *where, *group, *sort;
	const char *measure; /* what a pivot or a chart measures */
	const char *columns; /* those to show, in order */
};

/* Ends with one that has no name. A tab's presets are in the order that its digit shows them. */
extern const struct preset shipped_presets[];
