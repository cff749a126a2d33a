#include "ui/timeline/ranking.h"

const char *const ranking_names[RANKINGS] = { "process tree", "CPU time", "ready time",
					      "blocked time" };

static int64_t measure(enum ranking_kind kind, const int64_t *time)
{
	int64_t on_cpu = time_on_cpu(time);

	if (kind != RANK_BY_BLOCKED)
		return kind == RANK_BY_CPU ? on_cpu : time[STATE_READY];
	/*
	 * Ordinary sleep counts only if the thread also ran: one that sleeps throughout is just
	 * idle.
	 */
	return time[STATE_DISK_SLEEPING] + (on_cpu ? time[STATE_SLEEPING] : 0);
}

static int greatest_first(const void *a, const void *b)
{
	return compare_ints(((const struct ranked *)b)->time, ((const struct ranked *)a)->time);
}

static void run(struct job *job, struct store *store)
{
	struct ranking_job *own = (struct ranking_job *)job;
	const struct thread_entry *thread;

	for (int64_t id = 1;
	     !job->progress.cancelled && (thread = catalog_thread(store->catalog, id)); id++) {
		if (thread->flags & THREAD_IDLE)
			continue;
		struct lane_totals totals =
			thread_totals(store, thread, own->range.from, own->range.to);
		struct ranked ranked = { id, measure(own->kind, totals.time) };

		g_array_append_val(own->ranking, ranked);
		progress_set(&job->progress, id,
			     (int64_t)catalog_count(store->catalog, ROWS_THREADS));
	}
	g_array_sort(own->ranking, greatest_first);
}

static void clear(struct job *job)
{
	g_array_unref(((struct ranking_job *)job)->ranking);
}

struct ranking_job *ranking_start(struct ui_state *ui, enum ranking_kind kind, struct range range)
{
	struct ranking_job *job = g_new0(struct ranking_job, 1);

	*job = (struct ranking_job){
		{ run, clear }, kind, range, g_array_new(FALSE, FALSE, sizeof(struct ranked))
	};
	ui_submit(ui, QUEUE_SLOW, &job->job);
	return job;
}
