#include "model/sched/polling.h"

#include "model/sched/episodes.h"

#define MANY_POLLS 200
#define POLL_PAUSE (5 * MILLISECOND)
/* EAGAIN, which is the same on every architecture that LTTng runs on. */
#define TRY_AGAIN (-11)

struct polling {
	int64_t from, to, count, ready;
	uint32_t call;
};

static struct polling *polling_of(const struct thread *thread)
{
	return thread_state(thread, &polling_tracker);
}

static void end_run(struct model *model, const struct thread *thread)
{
	struct polling *polling = polling_of(thread);

	if (polling->count >= MANY_POLLS) {
		struct episode_record record =
			episode_of(thread, EPISODE_POLLING, polling->from, polling->to);

		record.call = polling->call;
		episode_add(model, record, polling->count);
	}
	polling->count = 0;
}

static void add_call(struct model *model, const struct thread *thread, int64_t ts)
{
	struct polling *polling = polling_of(thread);

	/* Time spent waiting for a CPU is no pause of its own making. */
	if (ts - polling->to - (thread->ready - polling->ready) > POLL_PAUSE)
		end_run(model, thread);
	if (!polling->count++)
		polling->from = ts;
	polling->to = ts;
	polling->ready = thread->ready;
	polling->call = thread->call.name;
}

/* Calls that return 0 for success, such as those that read a clock, neither count nor end a run. */
void polling_on_call_end(const struct current_event *ev, int64_t result)
{
	const struct thread *thread = ev->thread;

	if (result > 0 && G_UNLIKELY(polling_of(thread)->count))
		end_run(ev->model, thread);
	else if (result == TRY_AGAIN ? thread->call.kind != CALL_FUTEX
				     : !result && thread->call.kind == CALL_POLL)
		add_call(ev->model, thread, ev->ts);
}

static void on_life(struct model *model, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	if (event == LIFE_EXIT || event == LIFE_TRACE_ENDS)
		end_run(model, thread);
}

struct tracker polling_tracker = { .size.thread = sizeof(struct polling), .life = on_life };
