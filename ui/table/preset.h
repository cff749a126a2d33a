/* Ways of looking at a table: those that ttop ships, and those that the user has saved. */
#pragma once

#include "base/base.h"

/* All but `name` and one of `table` and `sql` may be NULL. */
struct preset {
	const char *name, *help;
	char tab; /* the digit that shows it, or 0 */
	const char *table, *sql;
	const char *where, *group, *sort;
	const char *measure; /* what a pivot or a chart measures */
	const char *columns; /* changes to the usual ones: "+pid,-args" */
	const char *chart;   /* see chart_names */
	bool is_featured;    /* at the top of the menu */
};

/* Ends with one that has no name. A tab's presets are in the order that its digit shows them. */
extern const struct preset shipped_presets[];

/*
 * Of the shipped ones, the next with the same digit, or with none the same table. It may be itself.
 */
const struct preset *preset_next(const struct preset *preset);

/* A copy whose texts last as long as the program. */
struct preset preset_keep(struct preset preset);

/* The user's, as an array of struct preset. NULL if their file cannot be read. */
GArray *presets_load(GError **error);

/* Adds one to the user's file, or replaces the one of that name. The rest of the file is kept. */
bool preset_save(const struct preset *preset, GError **error);
