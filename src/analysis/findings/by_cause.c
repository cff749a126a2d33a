#include "analysis/findings/by_cause.h"

#include "analysis/findings/harm.h"
#include "analysis/thresholds.h"
#include "store/lane_reader.h"

#define MAX_ROOTS 2048
/* A rare cause is a problem from this much in all, if that is this share of a server's work. */
#define RARE_TOTAL (100 * MILLISECOND)
#define RARE_PERCENT 10

/* For each cause, a struct harm for each of its roots, and its place there by root_of(). */
struct tally {
	const struct search *search;
	struct roots {
		GPtrArray *harms;
		struct intmap places;
	} causes[MAX_CAUSES + 1];
};

static uint64_t service_of(const struct catalog *catalog, const struct thread_entry *thread)
{
	int64_t cgroup = thread_details(catalog, thread).cgroup;

	return cgroup ? (uint64_t)cgroup : leader_of(catalog, thread)->name;
}

static uint64_t root_of(const struct catalog *catalog, const struct instance *instance)
{
	const struct thread_entry *victim = catalog_thread(catalog, instance->head.thread),
				  *culprit = catalog_thread(catalog, instance->culprit);
	uint64_t key = hash_step(1, victim->host),
		 object = (uint64_t)catalog_name(catalog, instance->object);

	switch (causes[instance->cause]->root) {
	case ROOT_CULPRIT:
		return hash_step(key, culprit ? (uint64_t)leader_of(catalog, culprit)->id : 0);
	case ROOT_OBJECT:
		return hash_step(key, object);
	case ROOT_OBJECT_IN_PROCESS:
		return hash_step(hash_step(key, (uint64_t)(object    ? victim->pid
							   : culprit ? culprit->pid
								     : 0)),
				 object);
	case ROOT_VICTIM:
		return hash_step(key, (uint64_t)victim->id);
	case ROOT_SERVICE:
		return hash_step(key, service_of(catalog, victim));
	case ROOT_PROGRAM_AND_OBJECT:
		return hash_step(hash_step(key, leader_of(catalog, victim)->name), object);
	default:
		return key;
	}
}

static bool has_root(const struct cause *cause)
{
	return cause->root != ROOT_NONE;
}

static void add(void *data, const struct lost_time *lost)
{
	struct tally *tally = data;
	const struct search *search = tally->search;
	const struct instance *worst = &lost->worst;
	struct roots *roots = &tally->causes[worst->cause];

	/* A thread that was made nice is meant to wait its turn. */
	if (cause_has(worst->cause, TRAIT_EVERYDAY) && worst->prio > NORMAL_PRIO)
		return;
	if (!(search_covers(search, worst->head.thread) || search_covers(search, worst->culprit)))
		return;

	uint64_t key = root_of(search->store->catalog, worst);

	if (!intmap_get(&roots->places, key) && roots->harms->len < MAX_ROOTS) {
		g_ptr_array_add(roots->harms,
				harm_new(search->store->catalog, (uint8_t)worst->cause));
		intmap_set(&roots->places, key, roots->harms->len);
	}
	if (intmap_get(&roots->places, key))
		harm_add(roots->harms->pdata[intmap_get(&roots->places, key) - 1], lost);
}

/* A server that is mostly idle loses little of each second, and yet much of each request. */
static bool slows_server(const struct search *search, const struct finding *finding)
{
	const struct thread_entry *victim =
		catalog_thread(search->store->catalog, finding->worst.head.thread);

	if (!(victim->flags & THREAD_SERVER) || finding->total_of_all < RARE_TOTAL)
		return false;

	struct lane_totals totals = lane_totals_over(
		search->store, lane_id(LANE_THREAD, victim->id), finding->from, finding->to);

	return finding->total >= (time_on_cpu(totals.time) + finding->total) / 100 * RARE_PERCENT;
}

static bool judge(const struct search *search, struct finding *finding)
{
	const struct catalog *catalog = search->store->catalog;
	struct instance *worst = &finding->worst;
	const struct cause *cause = causes[worst->cause];

	if (cause->traits & TRAIT_RARE && slows_server(search, finding))
		finding->severity = SEVERITY_PROBLEM;
	if (cause->root == ROOT_SERVICE && !worst->object)
		worst->object =
			thread_details(catalog, catalog_thread(catalog, worst->head.thread)).cgroup;
	return (cause_has(worst->cause, TRAIT_EVERYDAY) ? finding->total : finding->total_of_all) >=
		       cause_threshold((uint8_t)worst->cause) &&
	       (!cause->judge || cause->judge(search, finding));
}

static void keep(struct search *search, const GPtrArray *harms)
{
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct finding));

	for (guint i = 0; i < harms->len; i++) {
		struct finding finding = harm_finding(harms->pdata[i]);

		g_array_append_val(found, finding);
	}
	g_array_sort(found, compare_findings);
	search_keep_first(search, found, judge);
}

void find_by_cause(struct search *search)
{
	struct tally tally = { search };

	for (uint8_t id = 1; id <= cause_count; id++)
		tally.causes[id].harms = g_ptr_array_new_with_free_func(harm_free);
	lost_time_each(search->store, search->scan,
		       (struct lost_time_search){ has_root, add, &tally, true });
	for (uint8_t id = 1; id <= cause_count; id++) {
		keep(search, tally.causes[id].harms);
		if (causes[id]->find)
			causes[id]->find(search, id);
		g_ptr_array_unref(tally.causes[id].harms);
		intmap_clear(&tally.causes[id].places);
	}
}
