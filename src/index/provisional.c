#include "index/provisional.h"

#include "base/units.h"
#include "index/early_dump.h"
#include "input/window.h"
#include "model/sched/waits.h"

/* About half a million kernel events. */
#define MARGIN_BYTES ((int64_t)16 << 20)

struct provisional {
	struct model_setup setup; /* first, so that the tracker finds the rest from its model */
	struct window window;
	int64_t expected;
	struct early_dump *dump;
};

static struct tracker tracker;

static const struct provisional *provisional_of(const struct model *model)
{
	return (const struct provisional *)model->setup;
}

enum {
	OLD_TID,
	OLD_NAME,
	NEW_TID,
	NEW_NAME
};

static const struct field_spec switch_fields[] = {
	[OLD_TID] = { "?prev_pid", AS_TID },
	[OLD_NAME] = { "?prev_comm", AS_TEXT },
	[NEW_TID] = { "next_pid", AS_TID },
	[NEW_NAME] = { "?next_comm", AS_TEXT },
	{ 0 },
};

static void identify(struct model *model, struct thread *thread, struct slice name)
{
	if (is_task(thread))
		early_dump_describe(provisional_of(model)->dump, model, thread, name);
}

static void on_switch(const struct current_event *ev)
{
	bool *has_named_disks = model_state(ev->model, &tracker);
	int64_t tid = get_int(ev, NEW_TID, 0);

	/* The start hook would be too early, since it runs before that of the disks. */
	if (!*has_named_disks)
		early_dump_name_disks(provisional_of(ev->model)->dump, ev->model, ev->machine);
	*has_named_disks = true;
	identify(ev->model, thread_find(ev->machine, get_int(ev, OLD_TID, 0)),
		 get_text(ev, OLD_NAME));
	if (ev->cpu && tid > 0)
		identify(ev->model, thread_get(ev->model, ev->machine, tid),
			 get_text(ev, NEW_NAME));
}

/* So that the threads which are found running start with the window, like all the others. */
static void start(struct model *model)
{
	model->now = model->sources->traced_from;
}

/* The threads that were running at the window's start have had no switch. */
static void identify_running(const struct current_event *ev)
{
	if (is_task(ev->thread))
		identify(ev->model, ev->thread, slice_of(ev->thread->comm));
}

/* A wait that is open where the trace goes on may end at any moment, so it is no hang. */
static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	g_autoptr(GPtrArray) threads = threads_alive(model, machine);

	for (guint i = 0; i < threads->len; i++) {
		struct thread *thread = threads->pdata[i];

		identify(model, thread, slice_of(thread->comm));
		early_dump_name_leader(provisional_of(model)->dump, model, thread);
		if (provisional_of(model)->window.to != FOREVER)
			waits_abandon(model, thread, ts);
	}
}

static const struct handler handlers[] = {
	{ "sched:sched_switch", switch_fields, on_switch },
	{ "syscalls:sys_enter", NULL, identify_running },
	{ 0 },
};

static struct tracker tracker = {
	handlers, { .model = sizeof(bool) }, .start = start, .finish = finish
};

int64_t provisional_margin(void)
{
	const char *for_tests = g_getenv("TTOP_TEST_WINDOW");

	return for_tests ? CLAMP(g_ascii_strtoll(for_tests, NULL, 10), 1, INT32_MAX) : MARGIN_BYTES;
}

static bool read_window(const struct input *input, const struct window_order *order,
			struct window *window)
{
	int64_t start = input_start(input), end = input_expected_end(input);

	*window = order->from || order->to ? (struct window){ 0, FOREVER }
					   : (struct window){ order->at, order->at };
	return (!order->from || parse_time(order->from, start, end, &window->from, NULL)) &&
	       (!order->to || parse_time(order->to, start, end, &window->to, NULL));
}

struct provisional *provisional_new(struct input *input, const struct window_order *order,
				    const struct model_setup *setup)
{
	struct provisional *own = g_new0(struct provisional, 1);

	own->setup = *setup;
	own->setup.first = &tracker;
	own->expected = input_expected_end(input);
	own->dump = early_dump_new();
	if (!read_window(input, order, &own->window) ||
	    !input_narrow(input, &own->window, provisional_margin(),
			  (struct head_reader){ early_dump_read, own->dump }))
		g_clear_pointer(&own, provisional_free);
	else
		own->setup.starts_late = own->window.from > 0;
	return own;
}

void provisional_free(struct provisional *provisional)
{
	if (!provisional)
		return;
	early_dump_free(provisional->dump);
	g_free(provisional);
}

const struct model_setup *provisional_setup(const struct provisional *provisional)
{
	return &provisional->setup;
}

void provisional_mark(const struct provisional *provisional, struct trace_row *trace)
{
	bool ends_early = provisional->window.to != FOREVER;

	trace->until =
		ends_early ? provisional->window.to : MAX(trace->until, provisional->window.from);
	trace->expected = ends_early ? MAX(provisional->expected, trace->until + 1) : trace->until;
	trace->recorded |= RECORDED_PROVISIONAL;
	trace->recorded |= early_dump_has_threads(provisional->dump) ? RECORDED_DUMP : 0;
	trace->key = 0;
}
