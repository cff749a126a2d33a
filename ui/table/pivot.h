/* A table's groups as a tree that folds. */
#pragma once

#include "base/intmap.h"
#include "ui/table/table_query.h"

struct pivot_job;

struct pivot {
	struct rowset *groups; /* NULL until they have come */
	size_t key_count;
	GArray *order; /* of guint: every group, each before its children */
	GArray *lines; /* the same, without those that are folded away */
	struct intmap folds;
	bool is_folded; /* unless `folds` says otherwise */
	int current, top;
	char *error;
	struct pivot_job *job;
};

void pivot_clear(struct pivot *pivot);

/* Groups the rows again, or with `only_sort` keeps the groups if it has any. */
void pivot_load(struct pivot *pivot, struct ui_state *ui, const struct table_query *query,
		bool only_sort);

/* Takes the groups if they have come, and then returns true. */
bool pivot_refresh(struct pivot *pivot, int page);

static inline int pivot_count(const struct pivot *pivot)
{
	return pivot->lines ? (int)pivot->lines->len : 0;
}

/* NULL if there is no such line. */
const struct group_row *pivot_line(const struct pivot *pivot, int index);

static inline bool pivot_is_leaf(const struct pivot *pivot, const struct group_row *group)
{
	return (size_t)group->depth + 1 == pivot->key_count;
}

bool pivot_is_folded(const struct pivot *pivot, const struct group_row *group);

/* Folds or unfolds the current group, or from a leaf its parent. */
void pivot_toggle(struct pivot *pivot);
void pivot_toggle_all(struct pivot *pivot);

/*
 * Appends a key for display, such as a tid with its name. `member` is a thread of the group, or 0.
 */
void key_text(struct store *store, const struct column *column, struct value value, int64_t member,
	      GString *out);

/* Appends the value of one of a group's keys, safe to show. */
void pivot_key_text(const struct pivot *pivot, struct store *store, const struct group_row *group,
		    size_t key, GString *out);

/* Moves to the next group whose key holds `text`, and unfolds it. False if there is none. */
bool pivot_search(struct pivot *pivot, struct store *store, const char *text, int direction);
