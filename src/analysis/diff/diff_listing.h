/* Filters, sorts and exports the rows of a difference. */
#pragma once

#include "analysis/diff/diff.h"
#include "query/export.h"

/* Names go up and figures go down. Ties keep the largest change first. */
enum diff_order {
	DIFF_BY_CHANGE,
	DIFF_BY_ASPECT,
	DIFF_BY_SUBJECT,
	DIFF_BY_ITEM,
	DIFF_BY_RATIO,
	DIFF_ORDERS
};

extern const char *const diff_order_names[DIFF_ORDERS];

struct diff_choice {
	const char *filter; /* a text among a row's keywords, or NULL */
	enum diff_order order;
	bool is_reversed;
};

/* Pointers to the diff's own rows. The caller frees the array. */
GPtrArray *diff_choose(const struct diff *diff, struct diff_choice choice);

/* What a search or a filter looks in. The caller frees it. */
char *diff_keywords(const struct diff_row *row);

/* Writes the rows as CSV or JSON. */
void diff_export(const GPtrArray *rows, FILE *file, enum format format);
