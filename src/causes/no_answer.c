/* A client asked, got no answer, and gave up at a time-out. */
#include "analysis/findings/search.h"
#include "analysis/requests.h"
#include "analysis/thresholds.h"
#include "causes/ids.h"

/* A clue's figure. */
enum {
	SERVER
};

static void search(struct store *store, uint8_t cause, GArray *clues)
{
	struct scan scan = scan_all();
	g_autoptr(GArray) requests = requests_longest(store, &scan, cause_threshold(cause));

	for (guint i = 0; i < requests->len; i++) {
		const struct request_record *request =
			&g_array_index(requests, struct request_record, i);
		struct clue_record clue = {
			request->head, { [SERVER] = request->peer }, cause,
			.cpu = NO_CPU, .culprit = request->peer,     .object = request->service
		};

		if (request->outcome == OUTCOME_TIMED_OUT)
			g_array_append_val(clues, clue);
	}
}

static bool judge(const struct search *within G_GNUC_UNUSED, struct finding *finding)
{
	finding->worst.peer = finding->worst.figures[SERVER];
	return true;
}

const struct cause cause_no_answer = {
	.needs = NEEDS_SYSCALLS,
	.search = search,
	.covers = COVERS_WAITING,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_NETWORK,
	.traits = TRAIT_DOWNSTREAM,
	.judge = judge,
	.clause = "waited in vain for an answer[ from {object}]",
	.summary = "{victim} lost {total} asking {object|a server}[ ({culprit})], which did not "
		   "answer before the time-out",
	.proofs = (const char *const[]){ "{victim} sent a request and waited {dur}[ in {call}], "
					 "until its timer ended the wait",
					 NULL },
	.advice = "Find out why {object|the server} does not answer; meanwhile ask another first, "
		  "or shorten the time-out",
	.manual =
		"The thread sent a request, waited for its answer, and gave up at a time-out. The "
		"object is the address asked, and the culprit is the server if that was traced.",
};
