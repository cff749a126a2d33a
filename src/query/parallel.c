#include "query/parallel.h"

#include <stdatomic.h>

struct parallel_run {
	parallel_task task;
	void *data;
	int64_t count;
	atomic_size_t next;
};

struct member {
	struct parallel_run *team;
	struct store *store;
};

static void *work(void *data)
{
	const struct member *member = data;
	struct parallel_run *team = member->team;

	for (int64_t index; (index = (int64_t)team->next++) < team->count;)
		team->task(member->store, index, team->data);
	return NULL;
}

void parallel_for(struct store *store, int64_t count, parallel_task task, void *data)
{
	struct parallel_run team = { task, data, count };
	struct member helper = { &team,
				 count > 1 ? store_open(store->path, store->catalog, NULL) : NULL };
	GThread *thread = helper.store ? g_thread_try_new("helper", work, &helper, NULL) : NULL;

	work(&(struct member){ &team, store });
	if (thread)
		g_thread_join(thread);
	if (helper.store && !store->error)
		store_check(helper.store, &store->error);
	store_close(helper.store);
}
