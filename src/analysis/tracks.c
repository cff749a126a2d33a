#include "analysis/tracks.h"

#include "query/sql/sql.h"

#define MAX_ROWS 2000000

static struct statement *prepare(struct store *store, const char *view, const char *more,
				 struct progress *progress, GError **error)
{
	char *sql = sqlite3_mprintf("SELECT CAST(lane AS TEXT), CAST(ts AS INTEGER), CAST(dur AS "
				    "INTEGER), CAST(label AS TEXT)%s FROM \"%w\"",
				    more, view);
	struct scan scan = scan_all();

	scan.progress = progress;

	struct statement *statement = sql_prepare(store, &scan, sql, error);

	sqlite3_free(sql);
	return statement;
}

bool tracks_possible(struct store *store, const char *view)
{
	struct statement *statement = prepare(store, view, "", NULL, NULL);

	return statement && sql_finish(statement, NULL);
}

static void track_free(void *data)
{
	struct track *track = data;

	g_array_unref(track->pieces);
	g_free(track->name);
	g_free(track);
}

void tracks_free(struct tracks *tracks)
{
	if (!tracks)
		return;
	g_ptr_array_unref(tracks->lanes);
	g_ptr_array_unref(tracks->labels);
	g_free(tracks);
}

static const char *text_in(const struct statement *statement, size_t index)
{
	struct value value = sql_value(statement, index);

	return value.type == VALUE_TEXT ? value.text : "";
}

static int64_t number_in(const struct statement *statement, size_t index, int64_t absent)
{
	struct value value = index < sql_column_count(statement) ? sql_value(statement, index)
								 : (struct value){ 0 };

	return value.type == VALUE_INT ? CLAMP(value.integer, 0, FOREVER) : absent;
}

static void add_row(struct tracks *tracks, GHashTable *lanes, GHashTable *labels,
		    const struct statement *row, int64_t until)
{
	struct track *track = g_hash_table_lookup(lanes, text_in(row, 0));
	guint label = GPOINTER_TO_UINT(g_hash_table_lookup(labels, text_in(row, 3)));
	int64_t ts = number_in(row, 1, NONE);

	if (ts == NONE)
		return;
	if (!track) {
		track = g_new(struct track, 1);
		*track = (struct track){ g_strdup(text_in(row, 0)),
					 g_array_new(FALSE, FALSE, sizeof(struct piece)) };
		g_ptr_array_add(tracks->lanes, track);
		g_hash_table_insert(lanes, track->name, track);
	}
	if (!label) {
		g_ptr_array_add(tracks->labels, g_strdup(text_in(row, 3)));
		label = tracks->labels->len;
		g_hash_table_insert(labels, tracks->labels->pdata[label - 1],
				    GUINT_TO_POINTER(label));
	}
	g_array_append_vals(track->pieces,
			    &(struct piece){ ts, ts + MAX(number_in(row, 2, until - ts), 1),
					     label - 1, (int32_t)number_in(row, 4, 0) },
			    1);
}

static int outermost_first(const void *a, const void *b)
{
	const struct piece *left = a, *right = b;

	return left->ts != right->ts ? compare_ints(left->ts, right->ts)
				     : compare_ints(right->end, left->end);
}

static void flatten(struct track *track)
{
	g_autoptr(GArray) rows = g_steal_pointer(&track->pieces);
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct piece));
	int64_t now = 0;

	track->pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	g_array_sort(rows, outermost_first);
	for (guint i = 0; i <= rows->len; i++) {
		int64_t next = i < rows->len ? g_array_index(rows, struct piece, i).ts : INT64_MAX;

		while (open->len && now < next) {
			struct piece top = g_array_index(open, struct piece, open->len - 1);

			if (top.end <= next)
				g_array_set_size(open, open->len - 1);
			top.ts = now;
			top.end = MIN(top.end, next);
			if (top.end > now)
				g_array_append_val(track->pieces, top);
			now = MAX(now, top.end);
		}
		now = next;
		if (i < rows->len)
			g_array_append_val(open, g_array_index(rows, struct piece, i));
	}
}

static int compare_tracks(const void *a, const void *b)
{
	return strverscmp((*(struct track *const *)a)->name, (*(struct track *const *)b)->name);
}

struct tracks *tracks_load(struct store *store, const char *view, struct progress *progress,
			   GError **error)
{
	struct statement *rows = prepare(store, view, ", thread", progress, NULL);

	if (!rows && !(rows = prepare(store, view, "", progress, error)))
		return NULL;

	g_autoptr(GHashTable) lanes = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
	struct tracks *tracks = g_new(struct tracks, 1);

	*tracks = (struct tracks){ g_ptr_array_new_with_free_func(track_free),
				   g_ptr_array_new_with_free_func(g_free) };
	for (int count = 0; sql_step(rows) && !(tracks->is_cut = count == MAX_ROWS); count++)
		add_row(tracks, lanes, labels, rows, store->catalog->trace.until);
	for (guint i = 0; i < tracks->lanes->len; i++)
		flatten(tracks->lanes->pdata[i]);
	g_ptr_array_sort(tracks->lanes, compare_tracks);
	if (!sql_finish(rows, error))
		g_clear_pointer(&tracks, tracks_free);
	return tracks;
}

guint track_find(const struct track *track, int64_t ts)
{
	guint first = 0;

	for (guint high = track->pieces->len; first < high;) {
		guint middle = (first + high) / 2;

		if (g_array_index(track->pieces, struct piece, middle).end <= ts)
			first = middle + 1;
		else
			high = middle;
	}
	return first;
}

void track_add_times(const struct track *track, int64_t from, int64_t to, int64_t *times)
{
	for (guint i = track_find(track, from); i < track->pieces->len; i++) {
		const struct piece *piece = &g_array_index(track->pieces, struct piece, i);

		if (piece->ts >= to)
			break;
		times[piece->label] += MIN(piece->end, to) - MAX(piece->ts, from);
	}
}
