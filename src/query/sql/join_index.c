#include "query/sql/join_index.h"

#define MAX_BYTES ((size_t)256 << 20)

uint64_t join_key_step(uint64_t key, struct value value)
{
	return value.type == VALUE_TEXT ? hash_bytes(key, value.text, strlen(value.text))
					: hash_step(key, (uint64_t)value.integer);
}

static int compare_entries(const void *a, const void *b)
{
	const struct join_entry *left = a, *right = b;

	if (left->key != right->key)
		return left->key < right->key ? -1 : 1;
	return compare_ints(left->ts, right->ts);
}

/* NULL equals nothing, so a row with one in its key is left out. */
static void add_row(struct join_index *index, struct store *store, const struct join_keys *keys,
		    const int64_t *row, GString *scratch)
{
	struct join_entry entry = { 0, row[SLOT_TS], index->entries->len };

	for (size_t i = 0; i < keys->count; i++) {
		struct value value =
			column_value(store, keys->columns[i], row, NOTATION_JSON, scratch);

		if (value.type == VALUE_NULL)
			return;
		entry.key = join_key_step(entry.key, value);
	}
	g_array_append_val(index->entries, entry);
	g_array_append_vals(index->cells, row, (guint)index->width);
}

struct join_index *join_index_new(struct store *store, const struct table *table,
				  const struct scan *scan, const struct join_keys *keys)
{
	struct cursor *cursor = cursor_open(store, table, scan, NULL);

	if (!cursor)
		return NULL;

	g_autoptr(GString) scratch = g_string_new(NULL);
	struct join_index *index = g_new(struct join_index, 1);
	size_t most = MAX_BYTES / (table->width * sizeof(int64_t) + sizeof(struct join_entry));
	const int64_t *row;

	*index = (struct join_index){ table->width, g_array_new(FALSE, FALSE, sizeof(int64_t)),
				      g_array_new(FALSE, FALSE, sizeof(struct join_entry)) };
	while ((row = cursor_next(cursor)) && index->entries->len < most)
		add_row(index, store, keys, row, scratch);
	if (!cursor_close(cursor, NULL) || row) {
		join_index_free(index);
		return NULL;
	}
	g_array_sort(index->entries, compare_entries);
	return index;
}

void join_index_free(struct join_index *index)
{
	if (!index)
		return;
	g_array_unref(index->cells);
	g_array_unref(index->entries);
	g_free(index);
}

static const struct join_entry *first_from(const struct join_index *index, uint64_t key, int64_t ts)
{
	const struct join_entry *entries = (const void *)index->entries->data;
	guint low = 0;

	for (guint high = index->entries->len; low < high;) {
		guint middle = (low + high) / 2;

		if (compare_entries(&entries[middle], &(struct join_entry){ key, ts }) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return entries ? entries + low : NULL;
}

struct join_range join_index_find(const struct join_index *index, uint64_t key, int64_t from,
				  int64_t to)
{
	return (struct join_range){ first_from(index, key, from),
				    first_from(index, key, MAX(from, to)) };
}

const int64_t *join_index_next(const struct join_index *index, struct join_range *range)
{
	return range->at == range->end
		       ? NULL
		       : &g_array_index(index->cells, int64_t, range->at++->row * index->width);
}
