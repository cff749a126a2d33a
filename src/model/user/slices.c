#include "model/user/slices.h"

#include "dialect/markers.h"
#include "model/counters.h"
#include "model/sites.h"
#include "model/user/calls.h"

enum {
	NAME,
	NUMBER
};

static const struct field_spec slice_fields[] = {
	[NAME] = { "?name", AS_TEXT }, [NUMBER] = { "?dur" }, { 0 }
};
static const struct field_spec counter_fields[] = {
	[NAME] = { "name", AS_TEXT }, [NUMBER] = { "value" }, { 0 }
};
static const struct field_spec marker_fields[] = { [NAME] = { "msg buf", AS_TEXT }, { 0 } };

static void begin(const struct current_event *ev, struct slice name, int64_t dur)
{
	ev->machine->recorded |= RECORDED_CALLS;
	calls_enter(ev, site_by_name(ev->model, name.len ? name : slice_of("?"), 0),
		    dur < 0 ? FOREVER : ev->ts + MIN(dur, FOREVER / 2));
}

static void sample(const struct current_event *ev, struct slice name, int64_t value)
{
	g_autofree char *text = slice_dup(name);

	counter_sample(ev, counter_for(ev, COUNTER_LEVEL, text, NO_CPU, 0), value);
}

static void on_slice(const struct current_event *ev)
{
	begin(ev, get_text(ev, NAME), get_int(ev, NUMBER, NONE));
}

static void on_mark(const struct current_event *ev)
{
	calls_mark(ev, writer_slice(ev->model->writer, get_text(ev, NAME)));
}

static void on_counter(const struct current_event *ev)
{
	sample(ev, get_text(ev, NAME), get_int(ev, NUMBER, 0));
}

static void on_marker(const struct current_event *ev)
{
	struct marker marker = marker_read(get_text(ev, NAME));

	if (is_task(ev->thread) && marker.kind == MARKER_BEGIN && marker.pid > 0)
		thread_set_pid(ev->model, ev->thread, marker.pid, EVIDENCE_INFERRED);
	if (marker.kind == MARKER_BEGIN)
		begin(ev, marker.name, NONE);
	else if (marker.kind == MARKER_END)
		calls_leave(ev);
	else if (marker.kind == MARKER_COUNTER)
		sample(ev, marker.name, marker.value);
	else
		calls_mark(ev, (uint32_t)ev->binding->row.name);
}

static const struct handler handlers[] = {
	{ "ttop:slice", slice_fields, on_slice },
	{ "ttop:slice_end", NULL, calls_leave },
	{ "ttop:mark", slice_fields, on_mark },
	{ "ttop:counter", counter_fields, on_counter },
	{ "ftrace:print", marker_fields, on_marker },
	{ "ftrace:tracing_mark_write", marker_fields, on_marker },
	{ 0 },
};

struct tracker slices_tracker = { handlers };
