#include "causes/queued_requests.h"

#include "analysis/thresholds.h"
#include "store/lane_reader.h"

#define PROBLEM_RATIO 10
#define LONG_QUEUE SECOND

static void find_ahead(struct store *store, struct queued_request *queued)
{
	const struct head *head = &queued->request->head;
	int64_t to = head->ts + queued->request->queued;
	g_autoptr(GArray) others = requests_of_thread(store, head->thread, head->ts, to);

	for (guint i = 0; i < others->len; i++) {
		const struct request_record *other =
			&g_array_index(others, struct request_record, i);
		int64_t overlap = MIN(request_end(other), to) -
				  MAX(other->head.ts + MAX(other->queued, 0), head->ts);

		if (other->side == SIDE_SERVER && overlap > queued->ahead_overlap) {
			queued->ahead = *other;
			queued->ahead_overlap = overlap;
		}
	}
}

/* It claims the client's waiting. If that was not traced, it is an instance on the server. */
static struct clue_record clue_for(const struct queued_request *queued, uint8_t cause)
{
	const struct request_record *request = queued->request;
	const struct request_record *ahead = &queued->ahead;

	return (struct clue_record){
		{ request->head.ts, request->queued,
		  request->peer ? request->peer : request->head.thread, 0 },
		{ [QUEUED_SERVER] = request->head.thread,
		  [QUEUED_AHEAD] = dur_extent(ahead->head.dur) - MAX(ahead->queued, 0) },
		cause,
		request->peer ? SCOPE_THREAD : SCOPE_NONE,
		NO_CPU,
		.object = request->service,
	};
}

void search_queued(struct store *store, uint8_t cause, GArray *clues, queue_test test)
{
	int64_t least = MIN(causes[cause]->floor, cause_threshold(cause));
	struct scan scan = scan_all();
	g_autoptr(GArray) requests = requests_longest(store, &scan, least);

	for (guint i = 0; i < requests->len; i++) {
		const struct request_record *request =
			&g_array_index(requests, struct request_record, i);
		const struct head *head = &request->head;

		if (request->side != SIDE_SERVER || request->queued < MAX(least, 1) ||
		    !is_time(request->queued))
			continue;

		struct queued_request queued = {
			request, lane_totals_over(store, lane_id(LANE_THREAD, head->thread),
						  head->ts, head->ts + request->queued)
		};

		find_ahead(store, &queued);

		struct clue_record clue = clue_for(&queued, cause);

		if (test(store, &queued, &clue))
			g_array_append_val(clues, clue);
	}
}

static int64_t typical_at(const struct search *search, const struct instance *worst)
{
	struct request_record served = { worst->head, .service = worst->object,
					 .side = SIDE_SERVER };

	served.head.thread = worst->peer;

	g_autoptr(GArray) like = requests_like(search->store, &served, search->scan->progress);

	return requests_typical(like);
}

bool judge_queued(const struct search *search, struct finding *finding, int64_t least)
{
	struct instance *worst = &finding->worst;

	worst->peer = worst->figures[QUEUED_SERVER];

	int64_t longest = worst->head.dur, typical = worst->peer ? typical_at(search, worst) : NONE;

	finding->severity = problem_if(longest >= LONG_QUEUE ||
				       (typical != NONE && finding->count_of_all > 1 &&
					longest >= MAX(least, PROBLEM_RATIO * typical)));
	return longest >= least / 2;
}
