#include "analysis/priority.h"

#include "query/table.h"
#include "store/lane_reader.h"

#define MAX_STEPS 8

/* When the thread is on a CPU nearest before `ts`, or else after it. */
static bool nearest_run(struct store *store, int64_t thread, int64_t ts, struct interval *run)
{
	int64_t lane = lane_id(LANE_THREAD, thread);

	for (int direction = -1; direction <= 1; direction += 2)
		for (int64_t at = ts, step = 0;
		     step < MAX_STEPS && lane_interval_at(store, lane, at, run); step++) {
			if (state_is_on_cpu(run->info.state))
				return true;
			at = direction < 0 ? run->ts - 1 : run->end;
		}
	return false;
}

static struct cursor *open_at(struct store *store, const struct table *table, int64_t ts)
{
	struct scan scan = scan_all();

	scan.from = ts;
	scan.to = ts + 1;
	return cursor_open(store, table, &scan, NULL);
}

/* The boost that the thread has at `ts`. Its `now` is NONE if there is none. */
static struct priority boost_at(struct store *store, int64_t thread, int64_t ts)
{
	struct cursor *cursor = open_at(store, table_named("episodes"), ts);
	struct priority boost = { NONE, NONE };

	for (const struct episode_record *episode; (episode = (const void *)cursor_next(cursor));)
		if (episode->kind == EPISODE_BOOST && episode->head.thread == thread)
			boost = (struct priority){ episode->prio, episode->value };
	cursor_close(cursor, NULL);
	return boost;
}

struct priority priority_at(struct store *store, int64_t thread, int64_t ts)
{
	const struct thread_entry *entry = catalog_thread(store->catalog, thread);
	struct priority boost = boost_at(store, thread, ts);
	int64_t prio = entry ? thread_details(store->catalog, entry).prio : NONE;
	struct interval run;

	if (boost.now != NONE)
		return boost;
	if (!entry || !nearest_run(store, thread, ts, &run))
		return (struct priority){ prio, prio };

	struct cursor *cursor = open_at(store, table_named("switches"), run.ts);

	for (const struct switch_record *record; (record = (const void *)cursor_next(cursor));)
		if (record->head.thread == thread) {
			prio = record->prio;
			ts = record->head.ts;
		}
	cursor_close(cursor, NULL);
	/* It may have got the CPU with a boost that has ended since. */
	boost = boost_at(store, thread, ts);
	prio = boost.now == NONE ? prio : boost.own;
	return (struct priority){ prio, prio };
}
