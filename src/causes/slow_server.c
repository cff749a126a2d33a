/* The server was busy with another's request; or it was not traced, and took long over this one. */
#include "analysis/thresholds.h"
#include "causes/ids.h"
#include "causes/queued_requests.h"

#define PROBLEM (100 * MILLISECOND)
/*
 * A server's kernel acknowledges a request within its delay for that, however slow the server is.
 */
#define ACK_RATIO 3

enum {
	BY_QUEUE,
	BY_ACKNOWLEDGEMENT
};

static bool test(struct store *store G_GNUC_UNUSED, const struct queued_request *queued,
		 struct clue_record *clue)
{
	const struct request_record *ahead = &queued->ahead;
	bool is_one_request = queued->ahead_overlap > clue->head.dur / 2;

	clue->culprit = is_one_request && ahead->peer && ahead->peer != clue->head.thread
				? ahead->peer
				: queued->request->head.thread;
	clue->figures[QUEUED_AHEAD] = is_one_request ? clue->figures[QUEUED_AHEAD] : 0;
	return time_on_cpu(queued->totals.time) > clue->head.dur / 2;
}

/* The request arrived, since it was acknowledged. So the time after that is the server's. */
static void search_remote(struct store *store, uint8_t cause, GArray *clues)
{
	struct scan scan = scan_all();
	g_autoptr(GArray) requests = requests_longest(store, &scan, cause_threshold(cause));

	for (guint i = 0; i < requests->len; i++) {
		const struct request_record *request =
			&g_array_index(requests, struct request_record, i);
		const struct head *head = &request->head;

		if (request->side == SIDE_CLIENT && !request->peer && request->acked > 0 &&
		    request->acked < head->dur / ACK_RATIO)
			g_array_append_vals(clues,
					    &(struct clue_record){ { head->ts + request->acked,
								     head->dur - request->acked,
								     head->thread, 0 },
								   .cause = cause,
								   .cpu = NO_CPU,
								   .object = request->service,
								   .evidence = EVIDENCE_INFERRED,
								   .proof = BY_ACKNOWLEDGEMENT },
					    1);
	}
}

static void search(struct store *store, uint8_t cause, GArray *clues)
{
	search_queued(store, cause, clues, test);
	search_remote(store, cause, clues);
}

/*
 * Whether a remote server's time is out of the ordinary is for the finder of slow requests to say.
 */
static bool judge(const struct search *within, struct finding *finding)
{
	return finding->worst.proof == BY_QUEUE && judge_queued(within, finding, PROBLEM);
}

const struct cause cause_slow_server = {
	.needs = NEEDS_SYSCALLS,
	.search = search,
	.covers = COVERS_WAITING,
	.threshold = 100 * MILLISECOND,
	.floor = 20 * MILLISECOND,
	.root = ROOT_OBJECT,
	.traits = TRAIT_PASSES_ON | TRAIT_DOWNSTREAM | TRAIT_STATE_WORDS,
	.judge = judge,
	.clause = "waited for the busy server[ at {object}]",
	.summary = "Requests of {victim} lay unread for up to {dur}, because {0:thread} was busy[ "
		   "for {1:time} with one request][ of {requester}]",
	.proofs =
		(const char *const[]){
			[BY_QUEUE] = "a request of {victim} lay unread for {dur}, while {0:thread} "
				     "computed[ for one that took {1:time}]",
			[BY_ACKNOWLEDGEMENT] = "{object} acknowledged a request of {victim}, and "
					       "answered {dur} later",
			NULL,
		},
	.advice = "Make the long request cheaper or break it up, or move it off the thread that "
		  "serves the rest",
	.manual = "The server was busy computing, so the request lay unread. The culprit is whose "
		  "request it was busy with, or else the server. For a server that was not traced, "
		  "this is inferred when it acknowledges a request long before it answers.",
};
