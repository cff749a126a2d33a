#include "analysis/diff/tally.h"

#include "analysis/cause.h"
#include "analysis/cells.h"
#include "analysis/lost_time.h"
#include "analysis/tree.h"
#include "query/group.h"

/* Linux picks clients' ports from this number up, so they differ from run to run. */
#define FIRST_EPHEMERAL_PORT 32768

/* The table and grouping keys of each aspect. The keys after the thread name the row's item. */
static const struct {
	const char *table;
	const char *keys;
} sources[ASPECTS] = {
	[ASPECT_PATH] = { "critical_path", "thread,state" },
	[ASPECT_SYSCALLS] = { "syscalls", "thread,name" },
	[ASPECT_CALLS] = { "calls", "thread,name" },
	[ASPECT_FILES] = { "file_ops", "thread,op,path" },
	[ASPECT_DISK] = { "disk_requests", "thread,op,disk" },
	[ASPECT_WAKEUPS] = { "wakeups", "thread" },
};

static guint hash_tally(const void *data)
{
	const struct tally *tally = data;

	return (g_str_hash(tally->item) * 31 + tally->family->index) * ASPECTS + tally->aspect;
}

static gboolean same_tally(const void *a, const void *b)
{
	const struct tally *one = a, *other = b;

	return one->aspect == other->aspect && one->family == other->family &&
	       g_str_equal(one->item, other->item);
}

GHashTable *tallies_new(void)
{
	return g_hash_table_new_full(hash_tally, same_tally, g_free, NULL);
}

static void add(struct ledger *ledger, enum side side, enum aspect aspect, const char *item,
		struct sums part)
{
	struct store *store = ledger->runs[side].store;
	const struct thread_entry *thread = catalog_thread(store->catalog, part.thread);

	if (thread && aspect != ASPECT_PATH && is_tracer(store, thread))
		return;

	struct tally wanted = { aspect, family_of(ledger->families, side, part.thread), item };
	struct tally *tally = g_hash_table_lookup(ledger->tallies, &wanted);

	if (!tally) {
		wanted.item = g_string_chunk_insert_const(ledger->texts, item);
		tally = g_memdup2(&wanted, sizeof wanted);
		g_hash_table_add(ledger->tallies, tally);
	}
	struct sums *sums = &tally->sides[side];

	if (!sums->thread || part.time > sums->thread_time) {
		sums->thread = part.thread;
		sums->thread_time = part.time;
		sums->ts = part.ts;
	}
	sums->count += part.count;
	sums->bytes = wrapping_add(sums->bytes, part.bytes);
	sums->time = wrapping_add(sums->time, part.time);
	sums->asleep = wrapping_add(sums->asleep, part.asleep);
	sums->worst = MAX(sums->worst, part.worst);
	sums->is_timed |= part.is_timed;
}

static void add_time(struct ledger *ledger, enum side side, enum aspect aspect, const char *item,
		     const struct thread_entry *thread, int64_t time)
{
	if (time > 0)
		add(ledger, side, aspect, item,
		    (struct sums){
			    .time = time, .is_timed = true, .thread = thread->id, .ts = NONE });
}

void ledger_add_states(struct ledger *ledger, enum side side)
{
	const struct run *run = &ledger->runs[side];
	const struct catalog *catalog = run->store->catalog;
	int64_t from = MAX(run->scan.from, 0),
		to = MAX(MIN(run->scan.to, catalog->trace.until), from);
	const struct thread_entry *thread;

	for (int64_t id = 1;
	     (thread = catalog_thread(catalog, id)) && !progress_cancelled(run->scan.progress);
	     id++) {
		if (thread->flags & THREAD_IDLE || !run_has(run, thread))
			continue;
		struct lane_totals totals = thread_totals(run->store, thread, from, to);

		add_time(ledger, side, ASPECT_CPU, "on CPU", thread, time_on_cpu(totals.time));
		add_time(ledger, side, ASPECT_DELAYS, "ready", thread, totals.time[STATE_READY]);
		add_time(ledger, side, ASPECT_DELAYS, "disk wait", thread,
			 totals.time[STATE_DISK_SLEEPING]);
	}
}

struct one_side {
	struct ledger *ledger;
	enum side side;
};

static bool is_lost_time(const struct cause *cause)
{
	return cause->root != ROOT_NONE || cause->resource;
}

static void add_lost_time(void *data, const struct lost_time *lost)
{
	const struct one_side *own = data;
	const struct run *run = &own->ledger->runs[own->side];
	uint8_t cause = (uint8_t)lost->worst.cause;
	int64_t both = own->ledger->runs[BEFORE].store->catalog->trace.checked &
		       own->ledger->runs[AFTER].store->catalog->trace.checked;

	if (both & INT64_C(1) << cause &&
	    run_has(run, catalog_thread(run->store->catalog, lost->worst.head.thread)))
		add(own->ledger, own->side, ASPECT_CAUSES, cause_names[cause - 1],
		    (struct sums){ .time = lost_time_within(lost, run->scan.from, run->scan.to),
				   .is_timed = true,
				   .thread = lost->worst.head.thread,
				   .ts = lost->worst.head.ts });
}

void ledger_add_causes(struct ledger *ledger, enum side side)
{
	lost_time_each(ledger->runs[side].store, &ledger->runs[side].scan,
		       (struct lost_time_search){ is_lost_time, add_lost_time,
						  &(struct one_side){ ledger, side }, true });
}

/* Drops from a file's name what no two runs share: an inode, a client's port, a pid. */
static void append_path(GString *item, const char *path)
{
	static const char digits[] = "0123456789", proc[] = "/proc/";
	const char *inode = *path == '/' ? NULL : strstr(path, ":[");
	const char *port = *path != '/' && strstr(path, " socket ") ? strrchr(path, ':') : NULL;

	if (inode && g_ascii_isdigit(inode[2])) {
		g_string_append_len(item, path, inode - path);
	} else if (port && g_ascii_strtoll(port + 1, NULL, 10) >= FIRST_EPHEMERAL_PORT) {
		g_string_append_len(item, path, port - path);
	} else if (g_str_has_prefix(path, proc) && g_ascii_isdigit(path[strlen(proc)])) {
		path += strlen(proc);
		g_string_append_printf(item, "%sPID%s", proc, path + strspn(path, digits));
	} else {
		g_string_append(item, path);
	}
}

static void name_item(GString *item, struct store *store, const struct rowset *groups,
		      size_t key_count, const int64_t *row)
{
	g_string_assign(item, key_count > 1 ? "" : "wake-up");
	for (size_t i = 1; i < key_count; i++) {
		const struct column *key = &groups->table.columns[i];
		struct value value = column_value(store, key, row, NOTATION_PLAIN, NULL);

		g_string_append(item, i > 1 ? " " : "");
		if (value.type != VALUE_TEXT)
			g_string_append(item, "(unknown)");
		else if (g_str_equal(key->name, "path"))
			append_path(item, value.text);
		else
			g_string_append(item, value.text);
	}
}

/* A cell's value, or 0 if the column is missing or the value is unknown. */
static int64_t amount_in(const struct column *column, const int64_t *row)
{
	return column ? MAX(row[column->slot], 0) : 0;
}

static void add_groups(struct ledger *ledger, enum side side, enum aspect aspect,
		       const struct rowset *groups, size_t key_count)
{
	const struct column *time = table_column(&groups->table, "dur_sum", NULL),
			    *worst = table_column(&groups->table, "dur_max", NULL),
			    *bytes = table_column(&groups->table, "bytes_sum", NULL),
			    *asleep = table_column(&groups->table, "blocked_sum", NULL);
	g_autoptr(GString) item = g_string_new(NULL);

	for (guint i = 0; i < groups->rows->len; i++) {
		const int64_t *row = rowset_row(groups, i);
		const struct group_row *group = (const struct group_row *)row;

		if ((size_t)group->depth + 1 < key_count)
			continue;
		name_item(item, ledger->runs[side].store, groups, key_count, row);
		add(ledger, side, aspect, item->str,
		    (struct sums){ group->count, amount_in(bytes, row), amount_in(time, row),
				   amount_in(asleep, row), amount_in(worst, row),
				   row[time->slot] != NONE, MAX(group->keys[0], 0),
				   .ts = group->head.ts });
	}
}

static bool add_scan(struct ledger *ledger, enum side side, enum aspect aspect, struct scan scan,
		     GError **error)
{
	const struct table *table = table_named(sources[aspect].table);
	/*
	 * Grouping as a pivot is cheaper, since only `dur` gets percentiles. But a pivot does not
	 * sum `blocked` of file_ops, so files are grouped in full.
	 */
	struct grouping grouping = { .lead = table_column(table, "dur", NULL),
				     .is_pivot = aspect != ASPECT_FILES };

	if (!grouping_parse(table, sources[aspect].keys, &grouping, error))
		return false;
	struct rowset *groups = query_group(ledger->runs[side].store,
					    &(struct query){ table, scan }, &grouping, error);

	if (!groups)
		return false;
	add_groups(ledger, side, aspect, groups, grouping.key_count);
	rowset_unref(groups);
	return true;
}

bool ledger_add_table(struct ledger *ledger, enum side side, enum aspect aspect, GError **error)
{
	return add_scan(ledger, side, aspect, ledger->runs[side].scan, error);
}

bool ledger_add_path(struct ledger *ledger, enum side side, const struct thread_entry *thread,
		     GError **error)
{
	struct scan scan = scan_within(&ledger->runs[side].scan);

	scan.subject = thread->id;
	add_time(ledger, side, ASPECT_PATH, "whole", thread, run_life(&ledger->runs[side], thread));
	return add_scan(ledger, side, ASPECT_PATH, scan, error);
}
