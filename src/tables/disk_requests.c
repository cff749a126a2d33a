#include "tables/list.h"

#define AT(member) SLOT(disk_record, member)
#define SECTOR_BYTES 512

/* A row with an error but no duration is a completion whose issue was not seen. */
static int64_t get_issue_ts(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[SLOT_DUR] < 0 && row[slot] != NONE ? NONE : row[SLOT_TS];
}

static int64_t get_complete_ts(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] == NONE ? NONE : row[SLOT_TS] + dur_extent(row[SLOT_DUR]);
}

static int64_t get_insert_ts(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] == NONE ? NONE : wrapping_sub(row[SLOT_TS], row[slot]);
}

static int64_t get_offset(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return row[slot] < 0 || row[slot] > INT64_MAX / SECTOR_BYTES ? NONE
								     : row[slot] * SECTOR_BYTES;
}

static int64_t get_disk(struct store *store, const int64_t *row, size_t slot)
{
	const struct counter_row *counter = catalog_row(store->catalog, ROWS_COUNTERS, row[slot]);

	return counter ? counter->subject : 0;
}

static int64_t get_disk_host(struct store *store, const int64_t *row, size_t slot)
{
	const struct counter_row *counter = catalog_row(store->catalog, ROWS_COUNTERS, row[slot]);

	return counter ? get_host(store, &counter->host, 0) : 0;
}

static const struct column columns[] = {
	TS_COLUMN("Its issue, or its completion if no issue was seen"),
	DUR_COLUMN("From issue to completion"),
	{ "disk", CELL_STRING, UNIT_TEXT, AT(counter), RANK_USEFUL,
	  "Such as sda, or its number if the name is not known", .get = get_disk },
	{ "op", CELL_LABEL, UNIT_TEXT, AT(op), RANK_ESSENTIAL,
	  "read, write, discard, flush or other", .labels = disk_op_names },
	{ "bytes", CELL_INT, UNIT_BYTES, AT(bytes), RANK_ESSENTIAL, "Its size", MEASURE_SUM },
	THREAD_COLUMNS,
	{ "path", CELL_STRING, UNIT_TEXT, AT(path), RANK_USEFUL,
	  "The file of the call that submitted it", .get = get_path },
	{ "evidence", CELL_LABEL, UNIT_TEXT, AT(evidence), RANK_EXTRA,
	  "For its thread and path; a path is only seen for direct I/O", .labels = evidence_names },
	{ "queued", CELL_INT, UNIT_DURATION, AT(queued), RANK_EXTRA, "From insert to issue",
	  MEASURE_MORE },
	{ "device", CELL_STRING, UNIT_TEXT, AT(device), RANK_EXTRA, "Such as 8:0" },
	{ "sector", CELL_INT, UNIT_NUMBER, AT(sector), RANK_EXTRA, "Its first sector" },
	{ "offset", CELL_INT, UNIT_BYTES, AT(sector), RANK_HIDDEN, "The same in bytes",
	  .get = get_offset },
	{ "error", CELL_INT, UNIT_NUMBER, AT(error), RANK_HIDDEN,
	  "0 if it succeeded; NULL if its completion was not seen" },
	{ "insert_ts", CELL_INT, UNIT_TIME, AT(queued), RANK_HIDDEN, "When it joined the queue",
	  .get = get_insert_ts },
	{ "issue_ts", CELL_INT, UNIT_TIME, AT(error), RANK_HIDDEN, "When the driver got it",
	  .get = get_issue_ts },
	{ "complete_ts", CELL_INT, UNIT_TIME, AT(error), RANK_HIDDEN, "When it was done",
	  .get = get_complete_ts },
	HOST_COLUMN(AT(counter), get_disk_host),
	CGROUP_COLUMNS,
	{ 0 },
};

const struct table table_disk_requests = {
	"disk_requests",
	"Each block request, with the thread and file behind it",
	columns,
	ROW_WIDTH(disk_record),
	open_series,
	.needs = RECORDED_DISK,
	.series = SERIES_DISK,
};
