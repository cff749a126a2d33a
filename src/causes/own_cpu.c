/* A server computed for long on one request, while its client waited. */
#include "analysis/clues.h"
#include "analysis/findings/search.h"
#include "analysis/requests.h"
#include "analysis/thresholds.h"
#include "causes/ids.h"
#include "store/lane_reader.h"

/* A clue runs from the request's first read to its answer. These are its figures. */
enum {
	COMPUTED,
	CLIENT
};

/* An event loop may have served others meanwhile, and then the time is not this request's alone. */
static bool is_alone(struct store *store, const struct request_record *request, int64_t from)
{
	g_autoptr(GArray) others =
		requests_of_thread(store, request->head.thread, from, request_end(request));
	int64_t shared = 0;

	for (guint i = 0; i < others->len; i++) {
		const struct request_record *other =
			&g_array_index(others, struct request_record, i);
		int64_t read_at = other->head.ts + MAX(other->queued, 0);

		if (other->side == SIDE_SERVER && other->head.id != request->head.id &&
		    read_at > from)
			shared = MAX(shared, request_end(request) - read_at);
	}
	return shared < (request_end(request) - from) / 4;
}

static void search(struct store *store, uint8_t cause, GArray *clues)
{
	struct scan scan = scan_all();
	g_autoptr(GArray) requests = requests_longest(store, &scan, cause_threshold(cause));

	for (guint i = 0; i < requests->len; i++) {
		const struct request_record *request =
			&g_array_index(requests, struct request_record, i);
		int64_t thread = request->head.thread, to = request_end(request);
		int64_t from = request->head.ts + CLAMP(request->queued, 0, to - request->head.ts);

		if (request->side != SIDE_SERVER)
			continue;

		struct lane_totals totals =
			lane_totals_over(store, lane_id(LANE_THREAD, thread), from, to);
		int64_t computed = totals.time[STATE_USER] + totals.time[STATE_SYSCALL];

		if (computed >= cause_threshold(cause) && is_alone(store, request, from))
			g_array_append_vals(
				clues,
				&(struct clue_record){
					{ from, to - from, thread, 0 },
					{ [COMPUTED] = computed, [CLIENT] = request->peer },
					cause,
					.cpu = NO_CPU,
					.culprit = thread,
					.object = request->service },
				1);
	}
}

static bool judge(const struct search *within G_GNUC_UNUSED, struct finding *finding)
{
	finding->kind = FINDING_KINDS + CAUSE_OWN_CPU - 1;
	finding->total = finding->amount;
	finding->score = finding->total / 2;
	finding->worst.peer = finding->worst.culprit;
	return true;
}

/* The clues are on the servers' lanes, but the victims are their clients. */
static void find(struct search *within, uint8_t cause)
{
	const struct catalog *catalog = within->store->catalog;
	const GArray *clues = clues_list(clues_of(within->store));
	struct folds folds = { 0 };

	for (guint i = 0; i < clues->len; i++) {
		struct instance work =
			instance_of_clue(&g_array_index(clues, struct clue_record, i));

		if (work.cause != cause || !scan_overlaps(within->scan, &work.head) ||
		    !(search_covers(within, work.culprit) ||
		      search_covers(within, work.figures[CLIENT])))
			continue;
		if (catalog_thread(catalog, work.figures[CLIENT]))
			work.head.thread = work.figures[CLIENT];
		folds_add(&folds, key_by_name(catalog_thread(catalog, work.culprit)), &work);
	}
	search_keep(within, &folds, BY_TOTAL, judge);
}

#define WORK                                                                                       \
	"{culprit} computed for {0:time} to answer one request[ of {1:thread}][, most in "         \
	"{hottest}]"

const struct cause cause_own_cpu = {
	.needs = NEEDS_SYSCALLS,
	.search = search,
	.covers = COVERS_RUNNING,
	.threshold = 50 * MILLISECOND,
	.root = ROOT_NONE,
	.traits = TRAIT_STATE_WORDS | TRAIT_DOWNSTREAM | TRAIT_OWN_DOING,
	.find = find,
	.clause = "computed while its client waited",
	.summary = WORK "{repeats}",
	.proofs = (const char *const[]){ WORK, NULL },
	.advice = "Profile {culprit} to see where that time goes",
	.manual = "A server computed for long on one request while its client waited. The culprit "
		  "is that server. It is always a note.",
};
