#include "model/sched/timers.h"

/* Most timers are cancelled, so new ones push out old ones. */
#define REMEMBERED 8192
/* Readings above this are of the wall clock, and those below of time since boot. */
#define WALL_CLOCK (INT64_C(1) << 59)
#define SAME_CLOCK (100 * MILLISECOND)
/* If every reading for this long is behind by more than this, the clocks have drifted. */
#define DRIFT_WINDOW (200 * MILLISECOND)
#define DRIFT_READINGS 4
#define LEAST_DRIFT (100 * MICROSECOND)

/* It may fire from `soft` to `hard`, both by its own clock. */
struct timer {
	int64_t address, started, soft, hard;
};

struct timers {
	struct timer set[REMEMBERED];
	struct skew {
		int64_t value;               /* the trace's time less the clock's reading, or 0 */
		int64_t since, count, least; /* of the readings that have been behind */
	} skews[2];                          /* for each clock */
};

enum {
	ADDRESS,
	HARD,
	SOFT,
	NOW = HARD
};

static const struct field_spec start_fields[] = {
	[ADDRESS] = { "hrtimer" }, [HARD] = { "expires" }, [SOFT] = { "?softexpires" }, { 0 }
};
static const struct field_spec expiry_fields[] = {
	[ADDRESS] = { "hrtimer" }, [NOW] = { "?now" }, { 0 }
};

static struct timers *timers_of(const struct machine *machine)
{
	return machine_state(machine, &timers_tracker);
}

static struct timer *timer_for(const struct current_event *ev)
{
	return &timers_of(ev->machine)
			->set[hash_step(0, (uint64_t)get_int(ev, ADDRESS, 0)) % REMEMBERED];
}

static void on_start(const struct current_event *ev)
{
	int64_t hard = get_int(ev, HARD, 0);

	*timer_for(ev) =
		(struct timer){ get_int(ev, ADDRESS, 0), ev->ts, get_int(ev, SOFT, hard), hard };
}

/*
 * A clock is read a little before the event that shows it, so the least difference is truest. But
 * NTP slews the timers' clock and not the trace's, so a difference that lasts is taken up.
 */
static int64_t skew_of(struct timers *timers, int64_t ts, int64_t reading)
{
	struct skew *known = &timers->skews[reading >= WALL_CLOCK];
	int64_t skew = ts - reading;

	if (!known->value || skew < known->value || skew - known->value > SAME_CLOCK)
		known->value = skew;
	if (skew - known->value <= LEAST_DRIFT) {
		known->count = 0;
	} else if (!known->count++) {
		known->since = ts;
		known->least = skew;
	} else {
		known->least = MIN(known->least, skew);
	}
	if (known->count >= DRIFT_READINGS && ts - known->since >= DRIFT_WINDOW)
		*known = (struct skew){ known->least };
	return known->value;
}

static struct expiry expire(const struct current_event *ev)
{
	int64_t reading = get_int(ev, NOW, NONE);
	struct timer *timer = is_time(reading) ? timer_for(ev) : NULL;

	if (!timer || timer->address != get_int(ev, ADDRESS, 0) || !is_time(timer->soft) ||
	    !is_time(timer->hard) || timer->soft > reading)
		return (struct expiry){ NONE, NONE };

	int64_t skew = skew_of(timers_of(ev->machine), ev->ts, reading);

	timer->address = 0;
	/* A timer that is set for a time already past is due when it is set. */
	return (struct expiry){ MIN(MAX(timer->hard + skew, timer->started), ev->ts),
				MAX(timer->soft + skew - timer->started, 0) };
}

static void on_expiry(const struct current_event *ev)
{
	struct cpu *cpu = ev->cpu;

	if (!cpu)
		return;

	struct expiry *last = cpu_state(cpu, &timers_tracker);

	*last = expire(ev);
	if (cpu->depth && cpu->stack[cpu->depth - 1].kind == FRAME_TIMER)
		cpu->stack[cpu->depth - 1].expiry = *last;
}

struct expiry timers_last_expiry(const struct cpu *cpu)
{
	return *(const struct expiry *)cpu_state(cpu, &timers_tracker);
}

const struct expiry *timers_firing(const struct cpu *cpu)
{
	const struct irq_frame *top = cpu && cpu->depth ? &cpu->stack[cpu->depth - 1] : NULL;

	return top && top->kind == FRAME_TIMER && top->expiry.due != NONE ? &top->expiry : NULL;
}

static const struct handler handlers[] = {
	{ "timer:hrtimer_start", start_fields, on_start },
	{ "timer:hrtimer_expire_entry", expiry_fields, on_expiry },
	{ 0 },
};

struct tracker timers_tracker = {
	handlers, { .machine = sizeof(struct timers), .cpu = sizeof(struct expiry) }
};
