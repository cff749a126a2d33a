/*
 * A join looks up one table again for each row of another, and SQLite builds no index for a virtual
 * table. This is that index: a copy of the rows in memory, in order of a key and then of time.
 */
#pragma once

#include "query/table.h"

#define MAX_JOIN_KEYS 4

struct join_keys {
	size_t count;
	const struct column *columns[MAX_JOIN_KEYS];
};

struct join_entry {
	uint64_t key;
	int64_t ts;
	size_t row;
};

struct join_index {
	size_t width;
	GArray *cells, *entries;
};

/* The entries that may match. Keys are hashes, so a few may not. */
struct join_range {
	const struct join_entry *at, *end;
};

/* Adds one column's value to a key, which starts as 0. */
uint64_t join_key_step(uint64_t key, struct value value);

/* NULL if the rows cannot be read, or take too much memory. */
struct join_index *join_index_new(struct store *store, const struct table *table,
				  const struct scan *scan, const struct join_keys *keys);
void join_index_free(struct join_index *index);

/* The rows with this key that start in [from, to). */
struct join_range join_index_find(const struct join_index *index, uint64_t key, int64_t from,
				  int64_t to);

/* Takes the first row out of the range. NULL if it is empty. */
const int64_t *join_index_next(const struct join_index *index, struct join_range *range);
