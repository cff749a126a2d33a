/*
 * Queries run on other threads, so that no key waits for one. A job carries copies of all that it
 * reads, and its results. Its owner looks at it again only once it is done.
 */
#pragma once

#include "query/table.h"

/* Each queue has its own worker, so that lanes never wait behind a table's scan. */
enum job_queue {
	QUEUE_QUICK,
	QUEUE_QUICK_2, /* for half of a quick task that is worth a second core */
	QUEUE_SLOW,
	QUEUES
};

struct job {
	void (*run)(struct job *job, struct store *store);
	void (*clear)(struct job *job); /* frees what it holds; may be NULL */
	struct progress progress;
	GError *error;

	struct catalog *catalog;
	atomic_bool is_done;
	gatomicrefcount references;
};

struct jobs;

struct jobs *jobs_new(void);
void jobs_free(struct jobs *jobs);

/* Starts the workers on a store, or stops them, which cancels every job. */
bool jobs_attach(struct jobs *jobs, const char *path, struct catalog *catalog, GError **error);
void jobs_detach(struct jobs *jobs);

/*
 * `job` must be the first member of a struct from g_new0(). The caller keeps a reference, and
 * releases it with job_drop().
 */
void jobs_submit(struct jobs *jobs, enum job_queue queue, struct catalog *catalog, struct job *job);

/* Cancels the job if it is not done. NULL is allowed. */
void job_drop(void *job);

static inline bool job_is_done(const void *job)
{
	return job && ((const struct job *)job)->is_done;
}

/* Readable from when a job finishes until jobs_drain(). */
int jobs_fd(const struct jobs *jobs);
void jobs_drain(struct jobs *jobs);

/* Whether no job is left, and none has finished since the last drain. */
bool jobs_are_idle(struct jobs *jobs);

/* The progress of the slow queue in thousandths, or -1 if it is empty. */
int jobs_slow_permille(struct jobs *jobs);
void jobs_cancel_slow(struct jobs *jobs);

/* Passes on damage that a worker met in the store. True if there was none. */
bool jobs_check(struct jobs *jobs, GError **error);
