#include "analysis/path.h"
#include "analysis/stacks.h"
#include "base/error.h"
#include "tables/list.h"

#define AT(member) SLOT(path_row, member)

struct path_cursor {
	struct cursor cursor;
	struct path *path;
	int64_t from, to;
};

static int64_t get_culprit_host(struct store *store, const int64_t *row, size_t slot)
{
	return row[slot] ? get_thread_host(store, row, slot) : 0;
}

/* On another thread, a stretch with no object of its own has the one that led there. */
static int64_t get_object(struct store *store, const int64_t *row, size_t slot)
{
	return get_path(store, row, row[slot] ? slot : AT(through));
}

static const struct column columns[] = {
	TS_COLUMN("Where the stretch starts"),
	DUR_COLUMN("Its length"),
	THREAD_COLUMNS,
	{ "state", CELL_LABEL, UNIT_TEXT, AT(state), RANK_ESSENTIAL,
	  "running, preempted, interrupted, timer, disk, network, blocked or unknown",
	  .labels = path_state_names, .title = "reason" },
	{ "syscall", CELL_STRING, UNIT_TEXT, AT(syscall), RANK_USEFUL,
	  "The call in which it waited" },
	{ "object", CELL_STRING, UNIT_TEXT, AT(object), RANK_USEFUL,
	  "Its timer, request, file or interrupt; else as through", .get = get_object },
	{ "through", CELL_STRING, UNIT_TEXT, AT(through), RANK_HIDDEN,
	  "The pipe, socket, futex or file that led the path to this thread", .get = get_path },
	{ "late", CELL_INT, UNIT_DURATION, AT(late), RANK_HIDDEN,
	  "The part after its timer was due", MEASURE_MORE },
	{ "sector", CELL_INT, UNIT_NUMBER, AT(sector), RANK_HIDDEN,
	  "The first of its disk request" },
	CPU_COLUMN(AT(cpu), RANK_EXTRA, "Where it ran, or was ready to"),
	OTHER_THREAD_COLUMNS("culprit", AT(culprit), RANK_USEFUL, "The thread that held the CPU"),
	{ "culprit_host", CELL_STRING, UNIT_TEXT, AT(culprit), RANK_HIDDEN, "Its machine",
	  .get = get_culprit_host },
	WAIT_STACK_COLUMNS(RANK_EXTRA),
	EVIDENCE_COLUMN(AT(evidence)),
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CAUSE_COLUMN(AT(cause), RANK_USEFUL),
	{ 0 },
};

static const int64_t *cursor_step(struct cursor *cursor)
{
	struct path_cursor *own = (struct path_cursor *)cursor;
	const struct path_row *row = path_next(own->path);

	if (!row || row->head.ts >= scan_ts_to(&cursor->scan))
		return NULL;
	progress_set(cursor->scan.progress, row->head.ts - own->from, own->to - own->from);
	return &row->head.ts;
}

static void cursor_free(struct cursor *cursor)
{
	path_free(((struct path_cursor *)cursor)->path);
	g_free(cursor);
}

static const struct thread_entry *choose_thread(struct store *store, const struct scan *scan,
						int64_t from, GError **error)
{
	int64_t host =
		scan->arguments[PATH_OF_HOST] == NONE ? scan->host : scan->arguments[PATH_OF_HOST];
	int64_t tid = scan->arguments[PATH_OF_TID];

	if (scan->subject)
		return catalog_thread(store->catalog, scan->subject);
	if (tid != NONE)
		return resolve_thread(store, host, tid, from, error);
	fail(error, ERROR_USAGE,
	     "critical_path needs a thread: give --tid N, or in SQL critical_path(N)");
	return NULL;
}

static struct cursor *open_path(struct store *store, const struct table *table G_GNUC_UNUSED,
				const struct scan *scan, GError **error)
{
	int64_t from = scan->arguments[PATH_FROM], to = scan->arguments[PATH_TO];
	const struct thread_entry *thread =
		choose_thread(store, scan, from == NONE ? scan->from : from, error);

	if (!thread)
		return NULL;
	struct path_cursor *own = g_new0(struct path_cursor, 1);

	own->cursor = (struct cursor){ cursor_step, cursor_free };
	own->from = MAX(MAX(from == NONE ? thread->ts : from, scan->from), 0);
	own->to = MIN(MIN(to == NONE ? thread_end(store->catalog, thread) : to, scan->to),
		      store->catalog->trace.until);
	own->path = path_open(store, thread->id, own->from, own->to);
	return &own->cursor;
}

const struct table table_critical_path = {
	"critical_path",
	"What a thread was really waiting for, moment by moment",
	columns,
	ROW_WIDTH(path_row),
	open_path,
	TABLE_THREADLESS,
	RECORDED_SWITCHES | RECORDED_WAKEUPS,
	.arguments = (const char *const[]){ "of_tid", "from_ts", "to_ts", "of_host", NULL },
};
