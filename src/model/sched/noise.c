#include "model/sched/noise.h"

#include "model/cpus.h"

#define LEAST_KEPT (100 * MICROSECOND)

/* timerlat takes one sample in the timer's interrupt, and one when its thread runs. */
#define THREAD_CONTEXT 1

/* The longest interference on a CPU since its last sample. */
struct noise {
	int64_t dur;
	uint32_t thread, name;
};

enum {
	DURATION,
	NAME,
	TID,
	CONTEXT = NAME,
	OUTER = NAME
};

static const struct field_spec noise_fields[] = { [DURATION] = { "duration" },
						  [NAME] = { "?comm desc", AS_TEXT },
						  [TID] = { "?pid", AS_TID },
						  { 0 } };
static const struct field_spec timerlat_fields[] = {
	[DURATION] = { "timer_latency" }, [CONTEXT] = { "context" }, { 0 }
};
static const struct field_spec osnoise_fields[] = { [DURATION] = { "max_sample" }, { 0 } };
static const struct field_spec hwlat_fields[] = {
	[DURATION] = { "duration" }, [OUTER] = { "outer_duration" }, { 0 }
};

static void on_noise(const struct current_event *ev)
{
	struct noise *noise = ev->cpu ? cpu_state(ev->cpu, &noise_tracker) : NULL;
	int64_t tid = get_int(ev, TID, NONE);

	/* The idle task is reported too, for the time that it took to wake. */
	if (!noise || get_int(ev, DURATION, 0) <= noise->dur || tid == 0)
		return;
	*noise = (struct noise){ get_int(ev, DURATION, 0) };
	if (tid < 0) {
		noise->name =
			writer_slice(ev->model->writer,
				     get_field(ev, NAME) ? get_text(ev, NAME) : slice_of("NMI"));
		return;
	}

	struct thread *thread = thread_get(ev->model, ev->machine, tid);

	if (!thread->row.name)
		thread_name(ev->model, thread, get_text(ev, NAME));
	noise->thread = thread_id(thread);
}

/* The interference is named only if it explains most of the sample. */
static void add_sample(const struct current_event *ev, int64_t dur)
{
	struct noise *noise = ev->cpu ? cpu_state(ev->cpu, &noise_tracker) : NULL;

	if (!noise)
		return;

	struct noise most =
		noise->dur >= dur / 2 && noise->dur / 2 <= dur ? *noise : (struct noise){ 0 };
	struct episode_record record = {
		{ MAX(ev->ts - dur, 0), dur, is_task(ev->thread) ? thread_id(ev->thread) : 0, 0 },
		.value = most.dur,
		.kind = ev->handler->tag,
		.prio = NONE,
		.cpu = ev->cpu->id,
		.peer = most.thread,
		.object = most.name,
	};

	*noise = (struct noise){ 0 };
	if (dur >= MIN(LEAST_KEPT, ev->model->setup->floors.delay))
		writer_record(ev->model->writer, SERIES_EPISODES, &record.head);
}

static int64_t get_duration(const struct current_event *ev, size_t field, int64_t unit)
{
	return CLAMP(get_int(ev, field, 0), 0, FOREVER / 2 / unit) * unit;
}

static void on_timerlat(const struct current_event *ev)
{
	if (get_int(ev, CONTEXT, 0) == THREAD_CONTEXT)
		add_sample(ev, get_duration(ev, DURATION, 1));
}

static void on_osnoise(const struct current_event *ev)
{
	add_sample(ev, get_duration(ev, DURATION, MICROSECOND));
}

static void on_hwlat(const struct current_event *ev)
{
	add_sample(ev, MAX(get_duration(ev, DURATION, MICROSECOND),
			   get_duration(ev, OUTER, MICROSECOND)));
}

static const struct handler handlers[] = {
	{ "osnoise:thread_noise", noise_fields, on_noise },
	{ "osnoise:irq_noise", noise_fields, on_noise },
	{ "osnoise:softirq_noise", noise_fields, on_noise },
	{ "osnoise:nmi_noise", noise_fields, on_noise },
	{ "ftrace:timerlat", timerlat_fields, on_timerlat, .tag = EPISODE_TIMER_LATENCY },
	{ "ftrace:osnoise", osnoise_fields, on_osnoise, .tag = EPISODE_OS_NOISE },
	{ "ftrace:hwlat", hwlat_fields, on_hwlat, .tag = EPISODE_HARDWARE_LATENCY },
	{ 0 },
};

struct tracker noise_tracker = { handlers, { .cpu = sizeof(struct noise) } };
