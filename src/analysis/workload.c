#include "analysis/workload.h"

#include "analysis/tree.h"

/* A process that starts during the trace, and lasts, is more telling than one that was there. */
#define STARTED_WEIGHT 4
/*
 * One that the tracer ran, or that lasted from one of its commands to the next, is nearly certain.
 */
#define TRACED_WEIGHT 200
/* A child that lives this share of its parent's life does the work that the parent only starts. */
#define WRAPPED_SHARE 0.9

struct process {
	int64_t own, whole; /* CPU time: of its threads, and with the children born in the trace */
	int64_t longest;    /* the greatest life among those children, but for the tracer's */
	int32_t parent;     /* 0 unless it was born in the trace */
	int32_t busiest_child;
	bool runs_tracer; /* it is the tracer, or the shell from which that was run */
};

static int64_t life_of(const struct catalog *catalog, const struct thread_entry *thread)
{
	return thread_end(catalog, thread) - thread->ts;
}

bool may_be_workload(struct store *store, const struct thread_entry *thread)
{
	return !(thread->flags & (THREAD_IDLE | THREAD_KERNEL)) && !is_tracer(store, thread) &&
	       !g_str_equal(store_string_or(store, thread->name, ""), "sleep");
}

/* Children have greater ids than their parents, so going backwards sums them up. */
static void sum_up(struct store *store, struct process *all, int64_t count)
{
	const struct catalog *catalog = store->catalog;

	for (int64_t id = count; id > 0; id--) {
		const struct thread_entry *thread = catalog_thread(catalog, id),
					  *leader = leader_of(catalog, thread);
		const struct thread_entry *above =
			leader == thread ? thread_above(catalog, thread) : NULL;
		int64_t time = may_be_workload(store, thread) ? thread_interest(store, thread) : 0;

		all[leader->id].own += time;
		all[leader->id].whole += time;
		if (is_tracer(store, thread) && !(thread->flags & THREAD_KERNEL))
			all[id].runs_tracer = all[above ? above->id : 0].runs_tracer =
				above && above->tid != 1;
		if (!above || !(thread->flags & THREAD_FORKED))
			continue;
		all[id].parent = above->id;
		if (!is_tracer(store, thread))
			all[above->id].longest =
				MAX(all[above->id].longest, life_of(catalog, thread));
		if (above->flags & THREAD_FORKED)
			all[above->id].whole += all[id].whole;
		if (all[id].whole > all[all[above->id].busiest_child].whole)
			all[above->id].busiest_child = (int32_t)id;
	}
}

/* Goes down through sudo, time and the like. */
static int64_t unwrap(const struct catalog *catalog, const struct process *all, int64_t id)
{
	for (int64_t child; (child = all[id].busiest_child) > id && all[id].parent; id = child)
		if ((double)life_of(catalog, catalog_thread(catalog, child)) <
			    WRAPPED_SHARE * (double)life_of(catalog, catalog_thread(catalog, id)) ||
		    all[id].own > all[child].whole)
			break;
	return id;
}

/*
 * Of the commands that the tracer's shell ran, the longest is the one that the recording waited
 * for, even if that is a sleep. Those that are brief beside it only prepare or tidy up.
 */
static double weight_of(const struct catalog *catalog, const struct process *all, int64_t id)
{
	const struct process *parent = &all[all[id].parent];
	double life = (double)life_of(catalog, catalog_thread(catalog, id));
	double share = life / (double)MAX(catalog->trace.until, 1);

	if (!all[id].parent)
		return 1;
	if (parent->runs_tracer)
		return 1 + TRACED_WEIGHT * share * life / (double)MAX(parent->longest, 1);
	/* With no CPU times to weigh, any child would beat the command that was traced. */
	return catalog->trace.recorded & RECORDED_SWITCHES ? 1 + STARTED_WEIGHT * share : 1;
}

int64_t workload_of(struct store *store)
{
	const struct catalog *catalog = store->catalog;
	int64_t count = (int64_t)catalog_count(catalog, ROWS_THREADS), best = 0;
	g_autofree struct process *all = g_new0(struct process, (size_t)count + 1);
	double most = 0;

	sum_up(store, all, count);
	for (int64_t id = 1; id <= count; id++) {
		double weight = weight_of(catalog, all, id);

		if (all[id].own && !(all[id].runs_tracer && !all[id].parent) &&
		    weight * (double)all[id].whole > most) {
			best = id;
			most = weight * (double)all[id].whole;
		}
	}
	return best ? unwrap(catalog, all, best) : 0;
}
