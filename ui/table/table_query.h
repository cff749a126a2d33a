/* What a table view asks: a table, its filters, its grouping and its order. */
#pragma once

#include "query/group.h"
#include "ui/core/ui_state.h"

/* It owns its texts and its references. */
struct question {
	const struct table *table;
	struct rowset *result; /* that `table` belongs to, if it is an SQL result */
	char *where, *text;
	char *own_where; /* the part of `where` that filters add to, and leave behind */
	struct match matches[MAX_MATCHES - 2];
	size_t match_count;
	char *matches_name;
	struct grouping grouping; /* a pivot, if it has keys */
	char *sort; /* "-dur": a column of the table, or of its pivot; NULL for time order */
	struct scan scan;
};

struct question question_copy(const struct question *question);
void question_clear(struct question *question);

/* Takes the stage's range and threads. False if they are what it had. */
bool question_follow(struct question *question, const struct stage *stage);

/* It borrows from the question. */
struct query question_query(const struct question *question, struct progress *progress);

/* The order for `table`, which is the question's own or its pivot. */
struct order question_order(const struct question *question, const struct table *table);

/* Replaces one of the question's texts. An empty one is NULL. */
void question_set(char **text, const char *value);

static inline bool question_is_pivot(const struct question *question)
{
	return question->grouping.key_count > 0;
}
