#include "model/sched/boosts.h"

#include "model/sched/episodes.h"
#include "model/sched/waits.h"

struct boost {
	int64_t since; /* 0 if there is none */
	int64_t own_prio, lent_prio;
};

enum {
	TID,
	NEW_PRIO,
	OLD_PRIO
};

static const struct field_spec fields[] = {
	[TID] = { "pid", AS_TID },
	[NEW_PRIO] = { "newprio", AS_PRIO },
	[OLD_PRIO] = { "?oldprio", AS_PRIO },
	{ 0 },
};

static struct boost *boost_of(const struct thread *thread)
{
	return thread_state(thread, &boosts_tracker);
}

int64_t boosts_own_prio(const struct thread *thread)
{
	return boost_of(thread)->since ? boost_of(thread)->own_prio : thread->row.prio;
}

static void end_boost(struct model *model, const struct thread *thread, int64_t ts)
{
	const struct boost *boost = boost_of(thread);
	struct episode_record record =
		episode_of(thread, EPISODE_BOOST, boost->since, MAX(ts, boost->since));

	record.prio = boost->lent_prio;
	if (boost->since)
		episode_add(model, record, boost->own_prio);
}

static void on_set_prio(const struct current_event *ev)
{
	struct thread *thread = thread_find(ev->machine, get_int(ev, TID, 0));

	if (!thread)
		return;

	struct boost *boost = boost_of(thread);
	int64_t old = get_field(ev, OLD_PRIO) ? get_prio(ev, OLD_PRIO) : thread->row.prio;

	thread->row.prio = get_prio(ev, NEW_PRIO);
	/* When a boost ends, LTTng and older kernels give the old priority as the new one too. */
	if (thread->row.prio == old && boost->since)
		thread->row.prio = boost->own_prio;
	end_boost(ev->model, thread, ev->ts);
	boost->lent_prio = thread->row.prio;
	if (!boost->since)
		boost->own_prio = old;
	boost->since = thread->row.prio < boost->own_prio ? ev->ts : 0;
}

static void on_life(struct model *model, struct thread *thread, enum life_event event, int64_t ts)
{
	if (event == LIFE_EXIT || event == LIFE_TRACE_ENDS)
		end_boost(model, thread, event == LIFE_EXIT ? ts : waits_known_until(thread, ts));
}

static const struct handler handlers[] = { { "sched:sched_pi_setprio", fields, on_set_prio },
					   { 0 } };

struct tracker boosts_tracker = { handlers, { .thread = sizeof(struct boost) }, .life = on_life };
