#include "dialect/arguments.h"
#include "store/summary_kinds.h"
#include "tables/list.h"

#define AT(member) SLOT(syscall_record, member)
#define BIT(member) (UINT64_C(1) << AT(member))

static enum architecture architecture_of(struct store *store, const struct event *event)
{
	const struct channel_row *channel =
		catalog_row(store->catalog, ROWS_CHANNELS, event->class->channel);
	const struct source_row *source =
		channel ? catalog_row(store->catalog, ROWS_SOURCES, channel->source) : NULL;

	return abi_architecture(source ? store_string(store, source->machine) : NULL);
}

/* Scripts get the numbers as they were recorded, and people get them decoded. */
static bool render_args(struct store *store, const int64_t *row, enum notation notation,
			GString *out)
{
	const struct event *entry =
		row[AT(entry)] == NONE ? NULL : store_event(store, row[AT(entry)]);
	const struct event *exit =
		!entry || row[AT(exit)] == NONE
			? NULL
			: store_event(store, wrapping_add(row[AT(entry)], row[AT(exit)]));

	if (entry && notation == NOTATION_JSON)
		render_arguments(out, entry, exit, notation);
	else if (entry)
		arguments_decode(out,
				 &(struct traced_call){ store_string_or(store, row[AT(name)], ""),
							entry, exit, row[AT(fd)],
							store_name_or(store, row[AT(path)], NULL),
							architecture_of(store, entry) });
	return entry != NULL;
}

static int64_t get_failed(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] != 0;
}

static int64_t get_on_cpu(struct store *store G_GNUC_UNUSED, const int64_t *row,
			  size_t slot G_GNUC_UNUSED)
{
	return call_time_on_cpu((const void *)row);
}

/*
 * `tid` is NULL for a call made before its CPU's first switch, so that counts match other tools'.
 */
static int64_t get_switched_tid(struct store *store, const int64_t *row, size_t slot)
{
	return row[AT(is_early)] ? NONE : get_tid(store, row, slot);
}

static const struct column columns[] = {
	TS_COLUMN("Its entry, or its exit if no entry was seen"),
	DUR_COLUMN("NULL unless both ends were seen"),
	COMM_COLUMN,
	{ "tid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_USEFUL,
	  "Thread id; NULL before its CPU's first switch, where comm and thread are inferred",
	  .get = get_switched_tid, .reads = BIT(is_early) },
	ID_COLUMNS,
	{ "name", CELL_STRING, UNIT_TEXT, AT(name), RANK_ESSENTIAL, "Such as read",
	  .title = "call" },
	{ "ret", CELL_INT, UNIT_RESULT, AT(ret), RANK_ESSENTIAL, "What it returned",
	  .title = "result" },
	{ "error", CELL_STRING, UNIT_TEXT, AT(error), RANK_ESSENTIAL,
	  "Such as ENOENT; NULL if it did not fail" },
	{ "failed", CELL_INT, UNIT_COUNT, AT(error), RANK_HIDDEN, "1 if it failed, else 0",
	  MEASURE_SUM, get_failed, .title = "errors" },
	{ "on_cpu", CELL_INT, UNIT_DURATION, AT(ready), RANK_EXTRA,
	  "The part of dur spent on a CPU", MEASURE_SUM, get_on_cpu, .reads = BIT(blocked),
	  .title = "on CPU" },
	{ "ready", CELL_INT, UNIT_DURATION, AT(ready), RANK_EXTRA,
	  "The part spent waiting for a CPU", MEASURE_SUM },
	{ "blocked", CELL_INT, UNIT_DURATION, AT(blocked), RANK_EXTRA, "The part spent asleep",
	  MEASURE_SUM },
	{ "path", CELL_STRING, UNIT_TEXT, AT(path), RANK_HIDDEN,
	  "The file, pipe or socket that it used", .get = get_path },
	{ "args", CELL_TEXT, UNIT_TEXT, AT(entry), RANK_USEFUL,
	  "JSON of its arguments, outputs included; as text, they are decoded",
	  .render = render_args, .reads = BIT(exit) | BIT(name) | BIT(fd) | BIT(path) },
	{ "evidence", CELL_LABEL, UNIT_TEXT, AT(evidence), RANK_HIDDEN,
	  "inferred if its thread was; unknown if it crosses a gap", .labels = evidence_names },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CGROUP_COLUMNS,
	{ 0 },
};

const struct table table_syscalls = {
	"syscalls",
	"Each system call",
	columns,
	ROW_WIDTH(syscall_record),
	open_series,
	.needs = RECORDED_SYSCALLS,
	.series = SERIES_SYSCALLS,
};
