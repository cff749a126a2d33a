#include "store/summary_kinds.h"
#include "tables/list.h"

#define AT(member) SLOT(syscall_record, member)

static const char *const op_names[] = { "", "read", "write", "other", NULL };

static bool is_file_op(const int64_t *row)
{
	return row[AT(op)] != OP_NONE;
}

static int64_t get_bytes(struct store *store G_GNUC_UNUSED, const int64_t *row,
			 size_t slot G_GNUC_UNUSED)
{
	return call_bytes((const void *)row);
}

static const struct column columns[] = {
	TS_COLUMN("The call's entry"),
	{ "bytes", CELL_INT, UNIT_BYTES, AT(ret), RANK_ESSENTIAL,
	  "Bytes read or written; NULL for other and failed calls", MEASURE_SUM, get_bytes },
	DUR_COLUMN("The call's length"),
	THREAD_COLUMNS,
	{ "name", CELL_STRING, UNIT_TEXT, AT(name), RANK_ESSENTIAL, "The syscall",
	  .title = "call" },
	{ "op", CELL_LABEL, UNIT_TEXT, AT(op), RANK_EXTRA,
	  "read, write or other; a call that copies has a row for each side", .labels = op_names },
	{ "fd", CELL_INT, UNIT_NUMBER, AT(fd), RANK_EXTRA, "The descriptor that it used or made" },
	{ "path", CELL_STRING, UNIT_TEXT, AT(path), RANK_ESSENTIAL,
	  "The name at that moment; relative if the working directory is unknown",
	  .get = get_path },
	{ "old_path", CELL_STRING, UNIT_TEXT, AT(old_path), RANK_EXTRA,
	  "For a rename, the name before it" },
	{ "ret", CELL_INT, UNIT_RESULT, AT(ret), RANK_HIDDEN, "What it returned",
	  .title = "result" },
	{ "error", CELL_STRING, UNIT_TEXT, AT(error), RANK_USEFUL,
	  "Such as ENOENT; NULL if it did not fail" },
	{ "blocked", CELL_INT, UNIT_DURATION, AT(blocked), RANK_HIDDEN,
	  "The part of dur spent asleep", MEASURE_MORE },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CGROUP_COLUMNS,
	{ 0 },
};

const struct table table_file_ops = {
	"file_ops",
	"Each call on a file, pipe or socket",
	columns,
	ROW_WIDTH(syscall_record),
	open_series,
	.needs = RECORDED_SYSCALLS,
	.series = SERIES_FILE_OPS,
	.keeps = is_file_op,
	.keeps_by = UINT64_C(1) << AT(op),
};
