#include "model/sched/timers.h"

/* Most timers are cancelled, so new ones push out old ones. */
#define REMEMBERED 8192
/* Readings above this are of the wall clock, and those below of time since boot. */
#define WALL_CLOCK (INT64_C(1) << 59)
#define SAME_CLOCK (100 * MILLISECOND)

/* It may fire from `soft` to `hard`, both by its own clock. */
struct timer {
	int64_t address, started, soft, hard;
};

struct timers {
	struct timer set[REMEMBERED];
	int64_t skews[2]; /* for each clock: the trace's time less its reading, or 0 */
};

static struct timer *timer_for(const struct current_event *ev)
{
	if (!ev->machine->timers)
		ev->machine->timers = g_new0(struct timers, 1);
	return &ev->machine->timers
			->set[hash_step(0, (uint64_t)get_int(ev, F_NUMBER, 0)) % REMEMBERED];
}

void timers_on_start(const struct current_event *ev)
{
	int64_t hard = get_int(ev, F_DUE, 0);

	*timer_for(ev) =
		(struct timer){ get_int(ev, F_NUMBER, 0), ev->ts, get_int(ev, F_TIME, hard), hard };
}

/* A clock is read a little before the event that shows it, so the least difference is truest. */
static int64_t skew_of(struct timers *timers, int64_t ts, int64_t reading)
{
	int64_t *known = &timers->skews[reading >= WALL_CLOCK], skew = ts - reading;

	if (!*known || skew < *known || skew - *known > SAME_CLOCK)
		*known = skew;
	return *known;
}

struct expiry timers_expire(const struct current_event *ev)
{
	int64_t reading = get_int(ev, F_TIME, NONE);
	struct timer *timer = ev->machine->timers && is_time(reading) ? timer_for(ev) : NULL;

	if (!timer || timer->address != get_int(ev, F_NUMBER, 0) || !is_time(timer->soft) ||
	    !is_time(timer->hard) || timer->soft > reading)
		return (struct expiry){ NONE, NONE };

	int64_t skew = skew_of(ev->machine->timers, ev->ts, reading);

	timer->address = 0;
	return (struct expiry){ MIN(timer->hard + skew, ev->ts),
				MAX(timer->soft + skew - timer->started, 0) };
}

const struct expiry *timers_firing(const struct cpu *cpu)
{
	const struct irq_frame *top = cpu && cpu->depth ? &cpu->stack[cpu->depth - 1] : NULL;

	return top && top->kind == FRAME_TIMER && top->expiry.due != NONE ? &top->expiry : NULL;
}
