/* A request lay unread, because every worker that could take it was waiting for something else. */
#include "causes/ids.h"
#include "causes/queued_requests.h"
#include "store/lane_reader.h"

#define PROBLEM (250 * MILLISECOND)
#define MAX_STEPS 10000
/* The figure that holds the thread for which the worker waited. */
#define AWAITED (QUEUED_AHEAD + 1)

/* The thread that ended the worker's longest wait in the stretch, or 0. */
static uint32_t awaited_by(struct store *store, int64_t worker, const struct head *stretch)
{
	struct lane_reader reader;
	const struct interval *at;
	int64_t ts = stretch->ts, end = ts + stretch->dur, longest = 0;
	uint32_t awaited = 0;

	lane_reader_init(&reader, store, lane_id(LANE_THREAD, worker));
	for (int step = 0; step < MAX_STEPS && (at = lane_seek(&reader, ts)) && at->ts < end;
	     step++, ts = at->end)
		if (state_is_wait(at->info.state) && at->end - ts > longest) {
			longest = at->end - ts;
			awaited = at->info.source == WAKE_THREAD ? at->info.peer : 0;
		}
	lane_reader_clear(&reader);
	return awaited;
}

/* No other worker took it meanwhile, so none was free. */
static bool test(struct store *store, const struct queued_request *queued, struct clue_record *clue)
{
	int64_t worker = queued->request->head.thread, half = clue->head.dur / 2;
	const int64_t *time = queued->totals.time;

	if (time[STATE_SLEEPING] + time[STATE_DISK_SLEEPING] <= half || !queued->ahead.head.thread)
		return false;

	uint32_t awaited = awaited_by(store, worker, &clue->head);

	clue->culprit = awaited ? awaited : worker;
	clue->figures[AWAITED] = awaited;
	return true;
}

static void search(struct store *store, uint8_t cause, GArray *clues)
{
	search_queued(store, cause, clues, test);
}

static bool judge(const struct search *within, struct finding *finding)
{
	return judge_queued(within, finding, PROBLEM);
}

const struct cause cause_pool_exhausted = {
	.needs = NEEDS_SYSCALLS,
	.search = search,
	.covers = COVERS_WAITING,
	.threshold = 100 * MILLISECOND,
	.floor = 20 * MILLISECOND,
	.root = ROOT_OBJECT,
	.traits = TRAIT_PASSES_ON | TRAIT_DOWNSTREAM,
	.judge = judge,
	.clause = "waited for a free worker[ at {object}]",
	.summary = "Requests of {victim} lay unread for up to {dur}[ at {object}], because every "
		   "worker, such as {0:thread}, was waiting[ for {2:thread}]",
	.proofs = (const char *const[]){ "a request of {victim} lay unread for {dur}, while "
					 "{0:thread} waited in one that took {1:time}",
					 NULL },
	.advice = "Add workers, keep slow requests apart from quick ones, or put a time-out on "
		  "{2:thread|what they wait for}",
	.manual = "A request lay unread because every worker that could take it was waiting in "
		  "another request. The culprit is what they waited for, and the object is the "
		  "service.",
};
