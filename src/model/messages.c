#include "model/messages.h"

#include "dialect/console.h"
#include "model/counters.h"

enum {
	TEXT,
	SOURCE,
	LEVEL
};

static const struct field_spec fields[] = {
	[TEXT] = { "msg", AS_TEXT },
	[SOURCE] = { "?source", AS_TEXT },
	[LEVEL] = { "?level", AS_TEXT },
	{ 0 },
};

static void add(const struct current_event *ev, const char *source, uint32_t level,
		struct slice text)
{
	struct counter *marks = counter_for(ev, COUNTER_MESSAGES, source, NO_CPU, 0);
	struct message_record record = { { ev->ts, INSTANT, thread_id(ev->thread), 0 },
					 ev->machine->host->id,
					 marks->row.name,
					 level,
					 writer_prose(ev->model->writer, text) };

	writer_record(ev->model->writer, SERIES_MESSAGES, &record.head);
	counter_add(ev->model, marks, ev->ts, 1);
	marks->now.object = (uint32_t)record.text;
}

static void on_console(const struct current_event *ev)
{
	const char *level = NULL;
	struct slice text = console_message(get_text(ev, TEXT), &level);

	add(ev, "printk", writer_string(ev->model->writer, level), text);
}

static void on_log_line(const struct current_event *ev)
{
	g_autofree char *source = slice_dup(get_text(ev, SOURCE));

	add(ev, source, writer_slice(ev->model->writer, get_text(ev, LEVEL)), get_text(ev, TEXT));
}

static const struct handler handlers[] = {
	{ "printk:console", fields, on_console, .recorded = RECORDED_MESSAGES },
	{ "ttop:message", fields, on_log_line, .recorded = RECORDED_MESSAGES },
	{ 0 },
};

struct tracker messages_tracker = { handlers };
