#include "analysis/path_summary.h"
#include "tables/list.h"

#define AT(member) SLOT(request_record, member)

static const char *const side_names[] = { "unknown", "client", "server", NULL };
static const char *const outcome_names[] = { "answered", "timed_out", "pending", NULL };

/* It reads the request's path, so it costs far more than any other column. */
static int64_t get_path_cause(struct store *store, const int64_t *row, size_t slot G_GNUC_UNUSED)
{
	if (!is_time(row[SLOT_TS]) || !is_time(dur_extent(row[SLOT_DUR])))
		return NONE;

	g_autoptr(GArray) parts = path_parts(store, row[SLOT_THREAD], row[SLOT_TS],
					     row[SLOT_TS] + dur_extent(row[SLOT_DUR]), NULL);
	int64_t times[MAX_CAUSES + 1] = { 0 }, cause = 0;

	/* Parts of one cause count together, against the greatest single part that has none. */
	for (guint i = 0; i < parts->len; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);
		int64_t own = part->longest.cause;

		times[own] = own ? times[own] + part->total : MAX(times[own], part->total);
		cause = times[own] > times[cause] ? own : cause;
	}
	return get_cause(store, &cause, 0);
}

static const struct column columns[] = {
	TS_COLUMN("The client's connect or first send; for a server, when the data arrived"),
	DUR_COLUMN("Until the end of the answer, or the client gave up"),
	THREAD_COLUMNS,
	{ "side", CELL_LABEL, UNIT_TEXT, AT(side), RANK_USEFUL, "client or server",
	  .labels = side_names },
	{ "object", CELL_STRING, UNIT_TEXT, AT(object), RANK_EXTRA,
	  "The socket or pipe, with its peer's address", .get = get_path },
	OTHER_THREAD_COLUMNS("peer", AT(peer), RANK_USEFUL,
			     "The thread on the other side, if it was traced"),
	{ "sent", CELL_INT, UNIT_BYTES, AT(sent), RANK_EXTRA, "Bytes that this side wrote",
	  MEASURE_MORE },
	{ "received", CELL_INT, UNIT_BYTES, AT(received), RANK_EXTRA, "Bytes that it read",
	  MEASURE_MORE },
	{ "queued", CELL_INT, UNIT_DURATION, AT(queued), RANK_USEFUL,
	  "How long it lay unread at the server", MEASURE_MORE },
	{ "cause", CELL_LABEL, UNIT_TEXT, SLOT_THREAD, RANK_ESSENTIAL,
	  "That of the largest part of its path", .get = get_path_cause, .labels = cause_names },
	{ "service", CELL_STRING, UNIT_TEXT, AT(service), RANK_EXTRA,
	  "The server's address or port", .get = get_path },
	{ "outcome", CELL_LABEL, UNIT_TEXT, AT(outcome), RANK_EXTRA,
	  "answered, timed_out, or pending at the end of the trace", .labels = outcome_names },
	HOST_COLUMN(SLOT_THREAD, get_thread_host),
	CGROUP_COLUMNS,
	{ "evidence", CELL_LABEL, UNIT_TEXT, AT(evidence), RANK_HIDDEN,
	  "inferred if only who spoke first says which end is the client",
	  .labels = evidence_names },
	{ 0 },
};

const struct table table_requests = {
	"requests",
	"Each request and its answer, from the traffic on sockets and pipes",
	columns,
	ROW_WIDTH(request_record),
	open_series,
	.needs = RECORDED_SYSCALLS,
	.series = SERIES_REQUESTS,
};
