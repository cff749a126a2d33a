/* Requests that took far longer than is typical of their service, or that got no answer. */
#include "analysis/findings/search.h"
#include "analysis/requests.h"
#include "analysis/thresholds.h"

/* A slow request takes this many times the typical, and one that is a problem the second. */
#define SLOW_RATIO 5
#define PROBLEM_RATIO 10
#define PROBLEM (250 * MILLISECOND)
#define LEAST_PENDING SECOND
#define MOST_SERVICES 40

static struct instance instance_of(const struct request_record *request, int64_t typical)
{
	struct instance instance = { request->head, .peer = request->peer,
				     .object = request->service, .cpu = NO_CPU, .prio = NONE };

	instance.head.dur = dur_extent(request->head.dur);
	instance.figures[REQUEST_TYPICAL] = typical;
	instance.figures[REQUEST_SIDE] = request->side;
	instance.figures[REQUEST_OUTCOME] = request->outcome;
	return instance;
}

/* If both sides are traced, the client's request is the one that counts. */
static bool is_wanted(const struct search *search, const struct request_record *request)
{
	return (request->side == SIDE_CLIENT || !request->peer) &&
	       request->outcome != OUTCOME_TIMED_OUT &&
	       (request->outcome != OUTCOME_PENDING ||
		dur_extent(request->head.dur) >= LEAST_PENDING) &&
	       (search_covers(search, request->head.thread) ||
		search_covers(search, request->peer));
}

/* One more than the service's typical duration, or 0 if that is not known. */
static int64_t typical_of(const struct search *search, struct intmap *known, uint64_t key,
			  const struct request_record *request)
{
	if (!intmap_get(known, key) && known->count < MOST_SERVICES) {
		g_autoptr(GArray) like =
			requests_like(search->store, request, search->scan->progress);

		intmap_set(known, key, (uint64_t)(MAX(requests_typical(like), -1) + 2));
	}
	return MAX((int64_t)intmap_get(known, key) - 1, 0);
}

/*
 * Not all traffic is requests and answers: a display server or a message bus sends when it has
 * news. Then nobody works or is held up meanwhile, and the path only shows an idle wait.
 */
static bool is_idle_wait(struct store *store, const struct path_row *row)
{
	const char *call = store_string_or(store, row->syscall, "");

	if (row->cause || row->state == PATH_DISK || row->state == PATH_NETWORK ||
	    row->state <= PATH_INTERRUPTED)
		return false;
	return !strstr(call, "nanosleep");
}

/*
 * A long poll, or a request for more work than the rest, is slow by design. So it takes a cause
 * outside the programs' own doing to make a problem.
 */
static bool judge(const struct search *search, struct finding *finding)
{
	struct instance *worst = &finding->worst;

	search_follow_path(search, finding);

	const struct cause *cause = cause_by_id(worst->cause);

	finding->kind = FINDING_SLOW_REQUEST;
	finding->score = finding->total / 2;
	finding->severity = problem_if(
		cause && cause->root != ROOT_NONE && !(cause->traits & TRAIT_EVERYDAY) &&
		finding->part.total >= worst->head.dur / 2 &&
		worst->head.dur >= MAX(PROBLEM, PROBLEM_RATIO * worst->figures[REQUEST_TYPICAL]));
	worst->culprit = finding->part.longest.cause_culprit
				 ? finding->part.longest.cause_culprit
				 : part_culprit(&finding->part, worst->head.thread);
	return (worst->figures[REQUEST_OUTCOME] == OUTCOME_PENDING && worst->object) ||
	       !is_idle_wait(search->store, &finding->part.longest);
}

static void find(struct search *search)
{
	g_autoptr(GArray) requests =
		requests_longest(search->store, search->scan, thresholds.slow_request);
	struct folds folds = { 0 };
	struct intmap known = { 0 };

	for (guint i = 0; i < requests->len; i++) {
		const struct request_record *request =
			&g_array_index(requests, struct request_record, i);
		uint64_t key = request_service_key(search->store->catalog, request);
		int64_t typical = is_wanted(search, request)
					  ? typical_of(search, &known, key, request) - 1
					  : -1;
		struct instance instance = instance_of(request, typical);

		if (typical >= 0 && instance.head.dur / SLOW_RATIO >= typical)
			folds_add(&folds, key, &instance);
	}
	intmap_clear(&known);
	search_keep(search, &folds, BY_TOTAL, judge);
}

const struct finder finder_slow_requests = { .find = find };
