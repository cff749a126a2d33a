#include "tables/list.h"

struct row {
	struct head head;
	int64_t host, cpu, name;
};

struct events_cursor {
	struct cursor cursor;
	guint next_block;
	GArray *rows; /* of one block, since the store keeps a block only until others are read */
	guint at;
};

bool render_event_fields(struct store *store, const int64_t *row, enum notation notation,
			 GString *out)
{
	const struct event *event = store_event(store, row[SLOT_ID]);

	if (event)
		render_event(out, event, notation);
	return event != NULL;
}

static const struct column columns[] = {
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_ESSENTIAL, "When it happened", .title = "time" },
	CPU_COLUMN(SLOT(row, cpu), RANK_USEFUL, "Where it happened"),
	THREAD_COLUMNS,
	{ "name", CELL_STRING, UNIT_TEXT, SLOT(row, name), RANK_ESSENTIAL, "As the tracer calls it",
	  .title = "event" },
	{ "fields", CELL_TEXT, UNIT_TEXT, SLOT_ID, RANK_ESSENTIAL,
	  "JSON of all its fields, with its contexts under \"context\"",
	  .render = render_event_fields },
	HOST_COLUMN(SLOT(row, host), get_host),
	{ 0 },
};

static void fill_rows(struct events_cursor *own, const struct chunk *block)
{
	struct store *store = own->cursor.store;
	const struct block *events = store_block(store, block);

	own->at = 0;
	g_array_set_size(own->rows, events ? (guint)events->count : 0);
	for (guint i = 0; events && i < events->count; i++) {
		struct block_entry entry = block_at(events, i);
		const struct class_row *class =
			catalog_row(store->catalog, ROWS_CLASSES, entry.class);

		if (!class) {
			store_damaged(store, "an event");
			g_array_set_size(own->rows, 0);
			return;
		}
		g_array_index(own->rows, struct row, i) = (struct row){
			{ entry.event.ts, INSTANT, entry.thread, block->first_id + i },
			class->host,
			entry.event.cpu,
			class->name,
		};
	}
}

static const int64_t *events_next(struct cursor *cursor)
{
	struct events_cursor *own = (struct events_cursor *)cursor;
	const GPtrArray *blocks = cursor->store->catalog->chunks[SERIES_EVENTS];

	while (own->at == own->rows->len) {
		if (own->next_block == blocks->len || cursor->store->error)
			return NULL;
		const struct chunk *block = blocks->pdata[own->next_block++];

		if (block->first_ts >= scan_ts_to(&cursor->scan))
			return NULL;
		if (!scan_wants(&cursor->scan, block))
			continue;
		fill_rows(own, block);
		progress_set(cursor->scan.progress, own->next_block, blocks->len);
	}
	const int64_t *row = &g_array_index(own->rows, int64_t, own->at++ * ROW_WIDTH(row));

	return row[SLOT_TS] < scan_ts_to(&cursor->scan) ? row : NULL;
}

static void events_free(struct cursor *cursor)
{
	g_array_unref(((struct events_cursor *)cursor)->rows);
	g_free(cursor);
}

static struct cursor *open_events(struct store *store G_GNUC_UNUSED,
				  const struct table *table G_GNUC_UNUSED,
				  const struct scan *scan G_GNUC_UNUSED,
				  GError **error G_GNUC_UNUSED)
{
	struct events_cursor *own = g_new0(struct events_cursor, 1);

	own->cursor = (struct cursor){ events_next, events_free };
	own->rows = g_array_new(FALSE, FALSE, sizeof(struct row));
	return &own->cursor;
}

const struct table table_events = { "events", "Every event, as it was recorded", columns,
				    ROW_WIDTH(row), open_events };
