#include "model/sched/own_switches.h"

#include "model/cpus.h"

static const struct field_spec out_fields[] = { { "?preempted" }, { 0 } };

static bool *has_any(const struct model *model)
{
	return model_state(model, &own_switches_tracker);
}

static void become(const struct current_event *ev, enum state state)
{
	if (!is_task(ev->thread) || is_recorded(ev->machine, RECORDED_SWITCHES))
		return;
	*has_any(ev->model) = true;
	thread_become(
		ev->model, ev->thread, ev->ts,
		(struct interval_info){ (uint8_t)state, .cpu = ev->cpu ? ev->cpu->id : NO_CPU });
}

static void on_in(const struct current_event *ev)
{
	become(ev, STATE_USER);
}

static void on_out(const struct current_event *ev)
{
	become(ev, get_int(ev, 0, false) ? STATE_READY : STATE_SLEEPING);
}

/* Readers are to show the states, though the model cannot follow any CPU. */
static void save(struct model *model, struct trace_row *trace)
{
	trace->recorded |= *has_any(model) ? RECORDED_SWITCHES : 0;
}

static const struct handler handlers[] = {
	{ "perf:switch_in", NULL, on_in },
	{ "perf:switch_out", out_fields, on_out },
	{ 0 },
};

struct tracker own_switches_tracker = { handlers, { .model = sizeof(bool) }, .save = save };
