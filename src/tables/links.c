#include "base/intmap.h"
#include "tables/list.h"

#define AT(member) SLOT(link_record, member)

static int64_t get_bytes(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[AT(kind)] == LINK_SOCKET || row[AT(kind)] == LINK_PIPE ? row[slot] : NONE;
}

static const struct column columns[] = {
	THREAD_COLUMNS,
	{ "kind", CELL_LABEL, UNIT_TEXT, AT(kind), RANK_ESSENTIAL,
	  "fork, socket, pipe, futex or signal", .labels = link_kind_names },
	OTHER_THREAD_COLUMNS("peer", AT(peer), RANK_ESSENTIAL,
			     "The thread that it started, wrote to, woke or signalled"),
	{ "peer_host", CELL_STRING, UNIT_TEXT, AT(peer), RANK_HIDDEN, "That thread's machine",
	  .get = get_thread_host },
	{ "count", CELL_INT, UNIT_COUNT, AT(count), RANK_ESSENTIAL,
	  "Forks, reads by the peer, wake-ups or signals", MEASURE_SUM, .title = "times" },
	{ "bytes", CELL_INT, UNIT_BYTES, AT(bytes), RANK_ESSENTIAL, "What the peer read",
	  MEASURE_SUM, get_bytes },
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_EXTRA, "The first time", .title = "first" },
	{ "dur", CELL_INT, UNIT_DURATION, SLOT_DUR, RANK_HIDDEN, "From then to the last" },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

/* The store holds a link in several pieces, since the indexer writes them early to save memory. */
static const struct table pieces = { "pieces",    "",
				     columns,     ROW_WIDTH(link_record),
				     open_series, .series = SERIES_LINKS };

static void add_piece(GArray *rows, struct intmap *places, const struct link_record *piece)
{
	uint64_t key = hash_step(
		hash_step(hash_step(1, (uint64_t)piece->head.thread), (uint64_t)piece->peer),
		(uint64_t)piece->kind);
	uint64_t place = intmap_get(places, key);

	if (!place) {
		g_array_append_vals(rows, piece, 1);
		g_array_index(rows, struct link_record, rows->len - 1).head.id = rows->len;
		intmap_set(places, key, rows->len);
		return;
	}

	struct link_record *link = &g_array_index(rows, struct link_record, place - 1);
	int64_t end = MAX(link->head.ts + link->head.dur, piece->head.ts + piece->head.dur);

	link->head.ts = MIN(link->head.ts, piece->head.ts);
	link->head.dur = end - link->head.ts;
	link->count = wrapping_add(link->count, piece->count);
	link->bytes = wrapping_add(link->bytes, piece->bytes);
}

static void build(struct store *store, const struct scan *scan, GArray *rows)
{
	struct scan all = scan_all();
	struct intmap places = { 0 };
	const struct thread_entry *child;

	all.threads = scan->threads;
	all.progress = scan->progress;

	struct cursor *cursor = cursor_open(store, &pieces, &all, NULL);

	for (const int64_t *piece; (piece = cursor_next(cursor));)
		add_piece(rows, &places, (const struct link_record *)piece);
	cursor_close(cursor, NULL);
	for (int64_t id = 1; (child = catalog_thread(store->catalog, id)); id++)
		if (child->parent && child->flags & THREAD_FORKED)
			add_piece(
				rows, &places,
				&(struct link_record){
					{ child->ts, 0, child->parent, 0 }, 1, 0, id, LINK_FORK });
	intmap_clear(&places);
}

const struct table table_links = {
	"links",
	"Who talks to whom: one row for each direction and kind",
	columns,
	ROW_WIDTH(link_record),
	open_built,
	TABLE_SMALL,
	RECORDED_WAKEUPS | RECORDED_SYSCALLS,
	.build = build,
};
