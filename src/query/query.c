#include "query/query.h"

#include "base/text.h"
#include "query/sql/sql.h"

struct text_cursor {
	struct cursor cursor;
	struct cursor *inner;
	const char *text;
	GString *scratch;
};

/*
 * Whether a text search looks in a column. People do not search for times, sizes or internal ids.
 */
static bool is_searched(const struct column *column, bool wants_number)
{
	if (column->kind == CELL_POOLED || column->unit == UNIT_TEXT)
		return column->rank != RANK_HIDDEN;
	return wants_number && column->rank != RANK_HIDDEN &&
	       (column->unit == UNIT_NUMBER || column->unit == UNIT_RESULT);
}

bool row_has_text(struct store *store, const struct table *table, const int64_t *row,
		  const char *text, GString *scratch)
{
	char *end;
	int64_t number = g_ascii_strtoll(text, &end, 10);

	for (const struct column *column = table->columns; column->name; column++) {
		if (!is_searched(column, !*end))
			continue;
		struct value value = column_value(store, column, row, NOTATION_PLAIN, scratch);

		if (value.type == VALUE_TEXT
			    ? text_contains(value.text, text)
			    : value.type == VALUE_INT && !*end && value.integer == number)
			return true;
	}
	return false;
}

static const int64_t *text_next(struct cursor *cursor)
{
	struct text_cursor *own = (struct text_cursor *)cursor;

	for (const int64_t *row; own->inner && (row = cursor_next(own->inner));)
		if (row_has_text(cursor->store, cursor->table, row, own->text, own->scratch))
			return row;
	if (own->inner)
		cursor_close(g_steal_pointer(&own->inner), &cursor->error);
	return NULL;
}

static void text_free(struct cursor *cursor)
{
	struct text_cursor *own = (struct text_cursor *)cursor;

	if (own->inner)
		cursor_close(own->inner, NULL);
	g_string_free(own->scratch, TRUE);
	g_free(own);
}

static struct cursor *with_text(struct cursor *inner, const char *text)
{
	if (!inner || !text)
		return inner;
	struct text_cursor *own = g_new0(struct text_cursor, 1);

	*own = (struct text_cursor){ { text_next, text_free, inner->store, inner->table,
				       inner->scan, true },
				     inner,
				     text,
				     g_string_new(NULL) };
	return &own->cursor;
}

/* A condition such as op = 'write' is tested several times faster by the scan than by SQLite. */
static bool match_label(const struct table *table, const char *where, struct scan *scan)
{
	g_auto(GStrv) parts =
		g_regex_split_simple("^(\\w+) *= *'(\\w+)'\\z", where, G_REGEX_RAW, 0);
	const struct column *column =
		g_strv_length(parts) > 2 ? table_column(table, parts[1], NULL) : NULL;

	if (!column || column->kind != CELL_LABEL || scan->match_count >= MAX_MATCHES - 1)
		return false;
	for (int64_t cell = 0; column->labels[cell]; cell++) {
		if (g_str_equal(column->labels[cell], parts[2])) {
			scan->matches[scan->match_count++] = (struct match){ column, cell };
			return true;
		}
	}
	return false;
}

struct cursor *query_open(struct store *store, const struct query *query, GError **error)
{
	struct scan scan = query->scan;

	if (query->texts[0] || query->texts[1])
		scan.slots = ALL_SLOTS;
	bool needs_sql = query->where && !match_label(query->table, query->where, &scan);
	struct cursor *cursor =
		needs_sql ? sql_open_where(store, query->table, &scan, query->where, error)
			  : cursor_open(store, query->table, &scan, error);

	return with_text(with_text(cursor, query->texts[0]), query->texts[1]);
}
