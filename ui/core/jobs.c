#include "ui/core/jobs.h"

#include "base/error.h"

#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct worker {
	struct jobs *jobs;
	GThread *thread;
	struct store *store;
	GQueue queue; /* a job stays at the head while it runs */
};

struct jobs {
	int fd;
	GMutex lock;
	GCond changed;
	struct worker workers[QUEUES];
	bool is_stopping, has_results;
	GError *damage;
};

struct jobs *jobs_new(void)
{
	struct jobs *jobs = g_new0(struct jobs, 1);

	jobs->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	g_mutex_init(&jobs->lock);
	g_cond_init(&jobs->changed);
	return jobs;
}

void jobs_free(struct jobs *jobs)
{
	jobs_detach(jobs);
	g_clear_error(&jobs->damage);
	g_mutex_clear(&jobs->lock);
	g_cond_clear(&jobs->changed);
	close(jobs->fd);
	g_free(jobs);
}

static void release(struct job *job)
{
	if (!g_atomic_ref_count_dec(&job->references))
		return;
	if (job->clear)
		job->clear(job);
	g_clear_error(&job->error);
	catalog_unref(job->catalog);
	g_free(job);
}

void job_drop(void *job)
{
	if (!job)
		return;
	((struct job *)job)->progress.cancelled = true;
	release(job);
}

static void perform(struct worker *worker, struct job *job)
{
	store_set_catalog(worker->store, job->catalog);
	if (!job->progress.cancelled)
		job->run(job, worker->store);
	if (job->progress.cancelled)
		fail(&job->error, ERROR_CANCELLED, "cancelled");
}

static void *work(void *data)
{
	struct worker *worker = data;
	struct jobs *jobs = worker->jobs;

	g_mutex_lock(&jobs->lock);
	while (worker->queue.head || !jobs->is_stopping) {
		struct job *job = g_queue_peek_head(&worker->queue);

		if (!job) {
			g_cond_wait(&jobs->changed, &jobs->lock);
			continue;
		}
		g_mutex_unlock(&jobs->lock);
		perform(worker, job);
		g_mutex_lock(&jobs->lock);
		store_check(worker->store, &jobs->damage);
		job->is_done = true;
		release(g_queue_pop_head(&worker->queue));
		jobs->has_results = true;
		eventfd_write(jobs->fd, 1);
	}
	g_mutex_unlock(&jobs->lock);
	return NULL;
}

bool jobs_attach(struct jobs *jobs, const char *path, struct catalog *catalog, GError **error)
{
	sigset_t outside, old;
	bool good = true;

	/* Workers block signals, so that a signal wakes the thread that waits for keys. */
	sigfillset(&outside);
	sigdelset(&outside, SIGSEGV);
	sigdelset(&outside, SIGBUS);
	sigdelset(&outside, SIGFPE);
	sigdelset(&outside, SIGTRAP);
	pthread_sigmask(SIG_BLOCK, &outside, &old);
	jobs->is_stopping = false;
	g_clear_error(&jobs->damage);
	for (struct worker *worker = jobs->workers; good && worker < jobs->workers + QUEUES;
	     worker++) {
		worker->jobs = jobs;
		worker->store = store_open(path, catalog, error);
		good = worker->store != NULL;
		if (good)
			worker->store->skips_searches = worker != &jobs->workers[QUEUE_SLOW];
		worker->thread = good ? g_thread_new("query", work, worker) : NULL;
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return good;
}

static void cancel_all(const struct worker *worker)
{
	for (const GList *link = worker->queue.head; link; link = link->next)
		((struct job *)link->data)->progress.cancelled = true;
}

void jobs_detach(struct jobs *jobs)
{
	g_mutex_lock(&jobs->lock);
	jobs->is_stopping = true;
	for (size_t i = 0; i < QUEUES; i++)
		cancel_all(&jobs->workers[i]);
	g_cond_broadcast(&jobs->changed);
	g_mutex_unlock(&jobs->lock);
	for (size_t i = 0; i < QUEUES; i++) {
		if (jobs->workers[i].thread)
			g_thread_join(g_steal_pointer(&jobs->workers[i].thread));
		g_clear_pointer(&jobs->workers[i].store, store_close);
	}
}

void jobs_submit(struct jobs *jobs, enum job_queue queue, struct catalog *catalog, struct job *job)
{
	job->catalog = catalog_ref(catalog);
	g_atomic_ref_count_init(&job->references);
	g_atomic_ref_count_inc(&job->references);
	g_mutex_lock(&jobs->lock);
	g_queue_push_tail(&jobs->workers[queue].queue, job);
	g_cond_broadcast(&jobs->changed);
	g_mutex_unlock(&jobs->lock);
}

int jobs_fd(const struct jobs *jobs)
{
	return jobs->fd;
}

void jobs_drain(struct jobs *jobs)
{
	eventfd_t count;

	g_mutex_lock(&jobs->lock);
	eventfd_read(jobs->fd, &count);
	jobs->has_results = false;
	g_mutex_unlock(&jobs->lock);
}

bool jobs_are_idle(struct jobs *jobs)
{
	g_mutex_lock(&jobs->lock);
	bool is_idle = !jobs->has_results;

	for (size_t i = 0; i < QUEUES; i++)
		is_idle &= !jobs->workers[i].queue.head;

	g_mutex_unlock(&jobs->lock);
	return is_idle;
}

int jobs_slow_permille(struct jobs *jobs)
{
	int permille = -1;

	g_mutex_lock(&jobs->lock);
	for (const GList *link = jobs->workers[QUEUE_SLOW].queue.head; link && permille < 0;
	     link = link->next) {
		const struct job *job = link->data;

		permille = job->progress.cancelled ? -1 : job->progress.permille;
	}
	g_mutex_unlock(&jobs->lock);
	return permille;
}

void jobs_cancel_slow(struct jobs *jobs)
{
	g_mutex_lock(&jobs->lock);
	cancel_all(&jobs->workers[QUEUE_SLOW]);
	g_mutex_unlock(&jobs->lock);
}

bool jobs_check(struct jobs *jobs, GError **error)
{
	g_mutex_lock(&jobs->lock);
	bool good = !jobs->damage;

	if (!good)
		g_propagate_error(error, g_steal_pointer(&jobs->damage));
	g_mutex_unlock(&jobs->lock);
	return good;
}
