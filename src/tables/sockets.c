#include "tables/list.h"

#define AT(member) SLOT(socket_record, member)

static const struct column columns[] = {
	COMM_COLUMN,
	{ "pid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_USEFUL,
	  "The process that made it, or first used it", .get = get_pid },
	{ "fd", CELL_INT, UNIT_NUMBER, AT(fd), RANK_EXTRA, "Its descriptor there" },
	{ "kind", CELL_STRING, UNIT_TEXT, AT(kind), RANK_ESSENTIAL,
	  "tcp, udp, unix and so on; NULL if it is older than the trace" },
	{ "local", CELL_STRING, UNIT_TEXT, AT(local), RANK_EXTRA,
	  "Its own address, if a packet shows it" },
	{ "peer", CELL_STRING, UNIT_TEXT, AT(peer), RANK_ESSENTIAL, "The other end's address" },
	{ "sent", CELL_INT, UNIT_BYTES, AT(sent), RANK_ESSENTIAL, "Bytes written to it",
	  MEASURE_SUM },
	{ "received", CELL_INT, UNIT_BYTES, AT(received), RANK_ESSENTIAL, "Bytes read from it",
	  MEASURE_SUM },
	{ "blocked", CELL_INT, UNIT_DURATION, AT(blocked), RANK_ESSENTIAL,
	  "Time asleep in calls on it", MEASURE_SUM },
	{ "path", CELL_STRING, UNIT_TEXT, AT(name), RANK_EXTRA, "Its last name in file_ops",
	  .get = get_path },
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_EXTRA, "When it was made, or first used",
	  .title = "start" },
	{ "dur", CELL_INT, UNIT_DURATION, SLOT_DUR, RANK_EXTRA,
	  "Until it was closed, or the end of the trace", .title = "life" },
	{ "tid", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_HIDDEN, "The thread that made it",
	  .get = get_tid },
	{ "thread", CELL_INT, UNIT_NUMBER, SLOT_THREAD, RANK_HIDDEN,
	  "ttop's own id for that thread", .get = get_thread },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	{ 0 },
};

const struct table table_sockets = {
	"sockets",
	"Each socket, with its peer and its traffic",
	columns,
	ROW_WIDTH(socket_record),
	open_series,
	.needs = RECORDED_SYSCALLS,
	.series = SERIES_SOCKETS,
};
