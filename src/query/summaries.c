#include "query/summaries.h"

bool summary_has_key(const struct summary_kind *kind, const struct column *column)
{
	uint64_t slots = column_slots(column);

	for (size_t i = 0; i < kind->key_count; i++)
		slots &= ~slot_bit(kind->keys[i]);
	/* A thread's tid depends on the time too. */
	return !slots && column->kind != CELL_TEXT && column->get != get_tid;
}

size_t summary_find_measure(const struct summary_kind *kind, const struct column *column)
{
	size_t place = 0;

	while (place < kind->measure_count && g_strcmp0(kind->columns[place], column->name) != 0)
		place++;
	return place;
}

static bool read_group(struct scanner *in, const struct summary_kind *kind,
		       struct summary_group *group)
{
	for (size_t i = 0; i < kind->key_count; i++)
		group->member[kind->keys[i]] = from_code(scan_varint(in));
	for (size_t slot = SLOT_TS; kind->columns[0] && slot <= SLOT_THREAD; slot++)
		group->member[slot] = from_code(scan_varint(in));
	group->count = (uint32_t)scan_varint(in);
	for (size_t i = 0; i < kind->measure_count; i++) {
		group->sums[i] = unzigzag(scan_varint(in));
		if (kind->columns[0])
			group->quantiles[i] = scan_counted(in);
	}
	return !in->bad && group->count && is_time(group->member[SLOT_TS]) &&
	       dur_extent(group->member[SLOT_DUR]) <= FOREVER;
}

static void visit_groups(struct store *store, const struct summary_row *row, summary_visitor visit,
			 void *data)
{
	struct summary_group group = { 0 };
	struct scanner in;

	if (!store_blob(store, row->id, &in))
		return;
	while (scanner_left(&in)) {
		if (!read_group(&in, &summary_kinds[row->kind], &group)) {
			store_damaged(store, "a summary");
			return;
		}
		visit(data, &group);
	}
}

GByteArray *summaries_visit(struct store *store, enum summary_id kind, const struct scan *scan,
			    summary_visitor visit, void *data)
{
	const struct catalog *catalog = store->catalog;
	const guint stretches = (guint)catalog_count(catalog, ROWS_CHUNKS) + 1;
	GByteArray *summarised = g_byte_array_new_take(g_malloc0(stretches), stretches);
	const struct summary_row *row;

	for (int64_t i = 0; (row = catalog_row(catalog, ROWS_SUMMARIES, i)); i++) {
		if (row->kind != kind || row->stretch < 1 || row->stretch >= stretches ||
		    row->first_ts < MAX(scan->from, scan->ts_from) ||
		    row->end >= MIN(scan->to, scan->ts_to) || progress_cancelled(scan->progress))
			continue;
		summarised->data[row->stretch] = true;
		visit_groups(store, row, visit, data);
	}
	return summarised;
}
