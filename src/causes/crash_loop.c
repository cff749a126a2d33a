/* A program crashed, was started again and crashed again. */
#include "analysis/findings/search.h"
#include "causes/ids.h"

#define LEAST_CRASHES 3

/*
 * Processes that die together, as a pool's do, are no loop: one must start after another has died.
 */
static bool was_restarted(const struct catalog *catalog, const struct finding *deaths)
{
	int64_t last_start = 0;

	for (size_t i = 0; i < PROOF_ROWS && deaths->proofs[i].head.id; i++)
		last_start =
			MAX(last_start, catalog_thread(catalog, deaths->proofs[i].head.thread)->ts);
	return last_start > deaths->from || !(catalog->trace.recorded & RECORDED_FORKS);
}

/* It takes over the finding of a program that was killed often enough. */
static void find(struct search *search, uint8_t cause)
{
	const struct catalog *catalog = search->store->catalog;

	for (guint i = 0; i < search->findings->len; i++) {
		struct finding *finding = &g_array_index(search->findings, struct finding, i);
		struct instance *worst = &finding->worst;

		if (finding->kind != FINDING_KINDS + CAUSE_KILLED - 1 ||
		    finding->severity != SEVERITY_PROBLEM ||
		    finding->count_of_all < LEAST_CRASHES || !was_restarted(catalog, finding))
			continue;
		finding->kind = FINDING_KINDS + cause - 1;
		finding->count = finding->count_of_all;
		worst->cause = cause;
		worst->peer = catalog_thread(catalog, finding->proofs[1].head.thread)->parent;
	}
}

const struct cause cause_crash_loop = {
	.needs = "signal:signal_generate signal:signal_deliver",
	.root = ROOT_NONE,
	.find = find,
	.clause = "crashed again and again",
	.summary = "{victim} and its successors died of {object} {count} times[, and {peer} kept "
		   "starting them again][; {other_culprit} sent it]",
	.proofs = (const char *const[]){ "{victim} died of {object}", NULL },
	.advice = "Look at a core dump (coredumpctl info {tid}); the same input probably crashes "
		  "it each time",
	.manual = "Processes of one program died of the same signal three times or more, and were "
		  "started again in between. The object is the signal.",
};
