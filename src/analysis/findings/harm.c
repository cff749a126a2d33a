#include "analysis/findings/harm.h"

#include "analysis/findings/rate.h"
#include "analysis/thresholds.h"
#include "base/intmap.h"

#define USUAL_SHARE 15
/* A problem loses this much in all, at the cause's share of a second; or else this much at once. */
#define PROBLEM_TOTAL (200 * MILLISECOND)
#define PROBLEM_STALL (250 * MILLISECOND)
/* A thread that loses less than this part of what the worst one does is not counted. */
#define VICTIM_RATIO 20
/* It takes this long before the onset to know what is usual for a thread. */
#define LEAST_HISTORY (SECOND / 2)
/* Beyond this many, only threads that lose much at once are added. */
#define MANY_VICTIMS 4096
/* A culprit has at least one part in this many of the blame. */
#define BLAME_RATIO 4

struct victim {
	struct instance worst;
	int64_t from, to, count, total;
	guint rate; /* its place in `rates` */
};

struct harm {
	const struct catalog *catalog;
	uint8_t cause;
	GArray *victims, *rates;
	struct intmap victim_places, rate_places;
	struct intmap blame_by_thread, blame_by_name;
	int64_t total;
	int64_t blamed_name; /* the one with most blame */
};

struct harm *harm_new(const struct catalog *catalog, uint8_t cause)
{
	struct harm harm = { catalog, cause, g_array_new(FALSE, TRUE, sizeof(struct victim)),
			     g_array_new(FALSE, TRUE, sizeof(struct loss_rate)) };

	return g_memdup2(&harm, sizeof harm);
}

void harm_free(void *data)
{
	struct harm *harm = data;

	g_array_unref(harm->victims);
	g_array_unref(harm->rates);
	intmap_clear(&harm->victim_places);
	intmap_clear(&harm->rate_places);
	intmap_clear(&harm->blame_by_thread);
	intmap_clear(&harm->blame_by_name);
	g_free(harm);
}

static int64_t bar_of(const struct harm *harm)
{
	return (causes[harm->cause]->share ? causes[harm->cause]->share : USUAL_SHARE) *
	       (SECOND / 100);
}

/* The place in `array` for `key`, which gets a new element of zeros the first time. */
static guint place_for(GArray *array, struct intmap *places, uint64_t key)
{
	if (!intmap_get(places, key))
		intmap_set(places, key, g_array_set_size(array, array->len + 1)->len);
	return (guint)intmap_get(places, key) - 1;
}

static uint64_t add_to(struct intmap *sums, uint64_t key, int64_t amount)
{
	uint64_t sum = intmap_get(sums, key) + (uint64_t)amount;

	intmap_set(sums, key, sum);
	return sum;
}

static void add_blame(struct harm *harm, const struct lost_time *lost)
{
	const struct thread_entry *culprit = catalog_thread(harm->catalog, lost->worst.culprit);

	harm->total += lost->total;
	if (!culprit)
		return;
	add_to(&harm->blame_by_thread, (uint64_t)culprit->id, lost->total + 1);
	if (add_to(&harm->blame_by_name, culprit->name, lost->total + 1) >=
	    intmap_get(&harm->blame_by_name, (uint64_t)harm->blamed_name))
		harm->blamed_name = culprit->name;
}

/*
 * A service's workers take turns, so what they lose adds up. But each thread of a large pool waits
 * a little for a CPU, and that must not add up to a problem.
 */
static uint64_t rate_key(const struct harm *harm, const struct thread_entry *thread)
{
	return cause_has(harm->cause, TRAIT_EVERYDAY) ? (uint64_t)thread->id : thread->name;
}

void harm_add(struct harm *harm, const struct lost_time *lost)
{
	const struct thread_entry *thread = catalog_thread(harm->catalog, lost->worst.head.thread);

	if (harm->victims->len >= MANY_VICTIMS && lost->total < PROBLEM_STALL / VICTIM_RATIO &&
	    !intmap_get(&harm->victim_places, (uint64_t)thread->id))
		return;

	guint place = place_for(harm->victims, &harm->victim_places, (uint64_t)thread->id);
	struct victim *victim = &g_array_index(harm->victims, struct victim, place);

	if (!victim->worst.cause)
		*victim = (struct victim){ lost->worst, lost->from,
					   .rate = place_for(harm->rates, &harm->rate_places,
							     rate_key(harm, thread)) };
	if (lost->worst.head.dur > victim->worst.head.dur)
		victim->worst = lost->worst;
	victim->to = MAX(victim->to, lost->to);
	victim->count += lost->count;
	victim->total += lost->total;
	loss_rate_add(&g_array_index(harm->rates, struct loss_rate, victim->rate), lost,
		      bar_of(harm));
	add_blame(harm, lost);
}

/*
 * Of the threads with the name that has most blame, the one with most. NULL if it has too little.
 */
static const struct thread_entry *culprit_of(const struct harm *harm)
{
	const struct intmap *blame = &harm->blame_by_thread;
	struct intmap_entry most = { 0 };

	if ((int64_t)intmap_get(&harm->blame_by_name, (uint64_t)harm->blamed_name) <
	    harm->total / BLAME_RATIO)
		return NULL;
	for (size_t i = 0; blame->entries && i <= blame->mask; i++)
		if (blame->entries[i].value > most.value &&
		    catalog_thread(harm->catalog, (int64_t)blame->entries[i].key)->name ==
			    harm->blamed_name)
			most = blame->entries[i];
	return catalog_thread(harm->catalog, (int64_t)most.key);
}

static int greatest_first(const void *a, const void *b)
{
	const struct victim *left = a, *right = b;

	return left->total != right->total ? compare_ints(right->total, left->total)
					   : compare_ints(left->from, right->from);
}

/* Greatest first, without those of the same program as `spared`, which may be NULL. */
static GArray *list_victims(const struct harm *harm, const struct thread_entry *spared)
{
	GArray *victims = g_array_new(FALSE, FALSE, sizeof(struct victim));

	for (guint i = 0; i < harm->victims->len; i++) {
		const struct victim *victim = &g_array_index(harm->victims, struct victim, i);

		if (!spared || !is_same_program(spared, catalog_thread(harm->catalog,
								       victim->worst.head.thread)))
			g_array_append_vals(victims, victim, 1);
	}
	g_array_sort(victims, greatest_first);
	return victims;
}

static bool is_problem(const struct harm *harm, const struct victim *victim)
{
	const struct loss_rate *rate = &g_array_index(harm->rates, struct loss_rate, victim->rate);
	/* A burst of work is bound to queue for a second, so an everyday cause must last longer. */
	int64_t least = cause_has(harm->cause, TRAIT_EVERYDAY) ? 2 * bar_of(harm) : PROBLEM_TOTAL;

	return victim->worst.head.dur >= PROBLEM_STALL || (rate->total >= least && rate->has_onset);
}

/* The greatest that has a problem, or else the greatest. */
static const struct victim *greatest_of(const struct harm *harm, const GArray *victims)
{
	const struct victim *all = (const void *)victims->data;

	for (guint i = 0; i < victims->len; i++)
		if (is_problem(harm, &all[i]))
			return &all[i];
	return all;
}

/*
 * That one, or its process's main thread if they lost about the same: people know it by that name.
 */
static const struct victim *lead_of(const struct harm *harm, const GArray *victims)
{
	const struct victim *greatest = greatest_of(harm, victims);
	const struct thread_entry *leader = leader_of(
		harm->catalog, catalog_thread(harm->catalog, greatest->worst.head.thread));
	uint64_t place = intmap_get(&harm->victim_places, (uint64_t)leader->id);
	const struct victim *own =
		place ? &g_array_index(harm->victims, struct victim, place - 1) : greatest;

	return own->total >= greatest->total - greatest->total / VICTIM_RATIO &&
			       is_problem(harm, own) == is_problem(harm, greatest)
		       ? own
		       : greatest;
}

/* The score leaves out what the thread would have lost anyway, at its rate before the onset. */
static void set_rate(const struct harm *harm, const struct victim *lead, struct finding *finding)
{
	const struct loss_rate *rate = &g_array_index(harm->rates, struct loss_rate, lead->rate);
	int64_t history = rate->onset - catalog_thread(harm->catalog, lead->worst.head.thread)->ts;
	double excess = (double)lead->total;

	finding->peak = rate->peak;
	finding->usual = NONE;
	if (rate->has_onset)
		finding->from = MIN(rate->onset, lead->worst.head.ts);
	if (rate->has_onset && history >= LEAST_HISTORY) {
		finding->usual = (int64_t)((double)rate->before * SECOND / (double)history);
		excess *= MAX(1 - (double)finding->usual / (double)rate->peak, 0);
	}
	excess *= 1 + (double)(g_bit_storage((gulong)finding->victims) - 1) / 4;
	finding->score = (int64_t)MIN(excess, (double)FOREVER) /
			 (cause_has(harm->cause, TRAIT_EVERYDAY) ? 2 : 1);
}

static struct finding finding_of(const struct harm *harm, const GArray *victims)
{
	const struct victim *lead = lead_of(harm, victims);
	struct finding finding = { lead->worst,
				   FINDING_KINDS + harm->cause - 1,
				   is_problem(harm, lead) ? SEVERITY_PROBLEM : SEVERITY_NOTE,
				   .count = lead->count,
				   .total = lead->total,
				   .from = lead->from,
				   .to = lead->to };

	for (guint i = 0; i < victims->len; i++) {
		const struct victim *victim = &g_array_index(victims, struct victim, i);

		if (victim->total < lead->total / VICTIM_RATIO)
			break;
		finding.victims++;
		finding.count_of_all += victim->count;
		finding.total_of_all += victim->total;
		if (i < PROOF_ROWS) {
			finding.proofs[i] = victim->worst;
			finding.proofs[i].head.id = 1;
		}
	}
	set_rate(harm, lead, &finding);
	return finding;
}

struct finding harm_finding(const struct harm *harm)
{
	const struct thread_entry *culprit = culprit_of(harm);
	g_autoptr(GArray) victims =
		list_victims(harm, cause_has(harm->cause, TRAIT_SELF_INFLICTED) ? culprit : NULL);
	bool is_alone =
		!victims->len || lead_of(harm, victims)->total < cause_threshold(harm->cause);

	if (is_alone) {
		g_array_unref(victims);
		victims = list_victims(harm, NULL);
	}

	struct finding finding = finding_of(harm, victims);

	if (is_alone && culprit && cause_has(harm->cause, TRAIT_SELF_INFLICTED))
		finding.severity = SEVERITY_NOTE;
	/* Threads that hold each other up may be led by the one that has most blame. */
	if (!culprit || culprit->id != finding.worst.head.thread || !finding.worst.culprit)
		finding.worst.culprit = culprit ? culprit->id : 0;
	return finding;
}
