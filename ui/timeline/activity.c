#include "ui/timeline/activity.h"

#include "analysis/clues.h"
#include "store/lane_reader.h"

#define MOST_THREADS 20000
/* Every CPU takes a tick now and then, which is no work. */
#define LEAST_CPU_SHARE 0.002

/* A thread that is stuck throughout does nothing, and yet is what one looks for. */
static bool is_active(struct store *store, const struct thread_entry *thread, struct range range)
{
	struct lane_totals totals = thread_totals(store, thread, range.from, range.to);
	int64_t middle = range.from + (range.to - range.from) / 2;
	struct interval wait;

	if (time_on_cpu(totals.time) || totals.time[STATE_READY] || totals.time[STATE_STOPPED])
		return true;
	if (thread->flags & THREAD_KERNEL ||
	    !(totals.time[STATE_SLEEPING] || totals.time[STATE_DISK_SLEEPING]))
		return false;
	return totals.time[STATE_DISK_SLEEPING] ||
	       (lane_interval_at(store, lane_id(LANE_THREAD, thread->id), middle, &wait) &&
		blame_at(clues_of(store), thread, &wait, middle).cause);
}

static void run(struct job *job, struct store *store)
{
	struct activity_job *own = (struct activity_job *)job;
	struct range range = own->range;
	const struct thread_entry *thread;
	const struct cpu_row *cpu;

	own->threads = thread_set_new(store->catalog);
	for (int64_t id = 1;
	     !job->progress.cancelled && (thread = catalog_thread(store->catalog, id)); id++)
		if (!(thread->flags & THREAD_IDLE) && is_active(store, thread, range))
			thread_set_add(own->threads, id);
	for (int64_t i = 0; (cpu = catalog_row(store->catalog, ROWS_CPUS, i)); i++) {
		struct lane_totals totals =
			lane_totals_over(store, lane_id(LANE_CPU, cpu->id), range.from, range.to);

		if ((double)time_on_cpu(totals.time) >
		    LEAST_CPU_SHARE * (double)(range.to - range.from))
			g_array_append_val(own->cpus, cpu->id);
	}
}

static void clear(struct job *job)
{
	thread_set_unref(((struct activity_job *)job)->threads);
	g_array_unref(((struct activity_job *)job)->cpus);
}

struct activity_job *activity_start(struct ui_state *ui)
{
	if (!(ui_catalog(ui)->trace.recorded & RECORDED_SWITCHES) ||
	    catalog_count(ui_catalog(ui), ROWS_THREADS) > MOST_THREADS)
		return NULL;

	struct activity_job *job = g_new0(struct activity_job, 1);

	*job = (struct activity_job){ { run, clear },
				      ui->place.view,
				      ui->generation,
				      NULL,
				      g_array_new(FALSE, FALSE, sizeof(int64_t)) };
	ui_submit(ui, QUEUE_QUICK_2, &job->job);
	return job;
}
