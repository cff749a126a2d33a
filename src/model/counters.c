#include "model/counters.h"
#include "model/user/heap.h"

#define PAGE_BYTES 4096
#define LEFT_IDLE UINT32_MAX

struct counter *counter_new(struct model *model, struct machine *machine, enum counter_kind kind,
			    const char *name)
{
	struct counter *counter = g_new0(struct counter, 1);

	counter->row = (struct counter_row){ model->counters->len, machine->host->id, kind,
					     writer_string(model->writer, name), NO_CPU };
	counter->lane = (struct lane_builder){ .id = lane_id(LANE_COUNTER, counter->row.id),
					       .end = model->now };
	counter->now.state = STATE_IDLE;
	counter->is_dirty = true;
	g_ptr_array_add(model->counters, counter);
	return counter;
}

void counter_free(void *counter)
{
	bytes_clear(&((struct counter *)counter)->lane.chunk);
	g_free(counter);
}

void counter_set(struct model *model, struct counter *counter, int64_t ts, int64_t value)
{
	writer_interval(model->writer, &counter->lane, &counter->now, ts);
	counter->now.value = value;
	counter->row.peak = MAX(counter->row.peak, value);
	counter->now.state =
		counter->row.kind == COUNTER_BUSY && value > 0 ? STATE_USER : STATE_IDLE;
	counter->is_dirty = true;
}

void counter_add(struct model *model, struct counter *counter, int64_t ts, int64_t change)
{
	counter_set(model, counter, ts, wrapping_add(counter->now.value, change));
}

struct counter *counter_for(const struct current_event *ev, enum counter_kind kind,
			    const char *name, int64_t cpu, int64_t thread)
{
	uint64_t key = hash_step(
		hash_step(hash_bytes(ev->machine->host->id, name, strlen(name)), (uint64_t)cpu),
		(uint64_t)thread);
	uint64_t known = intmap_get(&ev->model->counter_index, key);

	if (known)
		return ev->model->counters->pdata[known - 1];
	struct counter *counter = counter_new(ev->model, ev->machine, kind, name);

	counter->row.cpu = cpu;
	counter->row.thread = thread;
	counter->row.first = NONE;
	intmap_set(&ev->model->counter_index, key, ev->model->counters->len);
	return counter;
}

void counter_sample(const struct current_event *ev, struct counter *counter, int64_t value)
{
	struct counter_record record = { .head = { ev->ts, INSTANT, counter->row.thread, 0 },
					 .value = value,
					 .host = counter->row.host,
					 .cpu = counter->row.cpu,
					 .name = counter->row.name };

	if (counter->row.first == NONE)
		counter->row.first = value;
	/* A running total's lane starts at 0, so that its first value is no jump. */
	counter_set(
		ev->model, counter, ev->ts,
		wrapping_sub(value, counter->row.kind == COUNTER_EVENTS ? counter->row.first : 0));
	writer_record(ev->model->writer, SERIES_COUNTERS, &record.head);
}

static void sample_cpu(const struct current_event *ev, enum counter_kind kind, const char *name,
		       int64_t value)
{
	int64_t number = get_int(ev, F_CPU, NO_CPU);

	if (number >= 0 && number < MAX_CPUS)
		counter_sample(ev,
			       counter_for(ev, kind, name,
					   cpu_id(ev->machine->host->id, (int32_t)number), 0),
			       value);
}

void counters_on_frequency(const struct current_event *ev)
{
	sample_cpu(ev, COUNTER_FREQUENCY, "cpu_frequency", get_int(ev, F_STATE, 0));
}

void counters_on_idle(const struct current_event *ev)
{
	int64_t state = get_int(ev, F_STATE, 0);

	sample_cpu(ev, COUNTER_LEVEL, "cpu_idle", state == LEFT_IDLE ? -1 : state);
}

void counters_on_pages(const struct current_event *ev)
{
	struct counter *counter = counter_for(ev, COUNTER_MEMORY, "kernel_memory", NO_CPU, 0);
	int64_t bytes = (int64_t)PAGE_BYTES << CLAMP(get_int(ev, F_SIZE, 0), 0, 30);

	/* An allocation that failed has no page. */
	if (!get_int(ev, F_NUMBER, 1))
		return;
	bytes = ev->binding->meaning.kind == EVENT_PAGE_ALLOC ? bytes : -bytes;
	counter_sample(ev, counter, counter->now.value + bytes);
	heap_on_pages(ev, bytes);
}

/* Old kernels pass the console's own line: "<6>[   12.345678] text\n". */
static struct slice message_text(struct slice text, const char **level)
{
	static const char *const levels[] = { "emerg",   "alert",  "crit", "err",
					      "warning", "notice", "info", "debug" };
	size_t start = 0;

	if (text.len >= 3 && text.text[0] == '<' && text.text[1] >= '0' && text.text[1] <= '7' &&
	    text.text[2] == '>') {
		*level = levels[text.text[1] - '0'];
		start = 3;
	}
	size_t end = start + 1;

	while (end < text.len &&
	       (g_ascii_isdigit(text.text[end]) || text.text[end] == ' ' || text.text[end] == '.'))
		end++;
	if (end + 1 < text.len && end > start + 8 && text.text[start] == '[' &&
	    text.text[end] == ']')
		start = end + 2;
	while (text.len > start && text.text[text.len - 1] == '\n')
		text.len--;
	return (struct slice){ text.text + start, text.len - start };
}

static uint32_t log_level(const struct current_event *ev)
{
	const struct field *field = event_class_field(ev->event->class, "level");

	return field && field_is_text(field)
		       ? writer_slice(ev->model->writer, event_text(ev->event, field))
		       : 0;
}

void counters_on_message(const struct current_event *ev)
{
	struct slice origin = get_text(ev, F_OTHER_NAME), words = get_text(ev, F_NAME);
	g_autofree char *source =
		origin.len ? g_strndup(origin.text, origin.len) : g_strdup("printk");
	struct counter *marks = counter_for(ev, COUNTER_MESSAGES, source, NO_CPU, 0);
	struct writer *writer = ev->model->writer;
	const char *level = NULL;
	uint32_t text = writer_slice(writer, origin.len ? words : message_text(words, &level));
	struct message_record record = { { ev->ts, INSTANT, thread_id(ev->thread), 0 },
					 ev->machine->host->id,
					 marks->row.name,
					 origin.len ? log_level(ev) : writer_string(writer, level),
					 text };

	writer_record(writer, SERIES_MESSAGES, &record.head);
	counter_add(ev->model, marks, ev->ts, 1);
	marks->now.object = text;
}

GPtrArray *counters_bind(const struct event_class *class)
{
	GPtrArray *fields = NULL;

	for (uint32_t i = 0; i < class->contexts; i++) {
		const struct field *field = field_child(class->layout, i);

		if (!field_is_int(field) || !g_str_has_prefix(field->name, "perf_"))
			continue;
		fields = fields ? fields : g_ptr_array_new();
		g_ptr_array_add(fields, (void *)field);
	}
	return fields;
}

void counters_on_contexts(const struct current_event *ev)
{
	for (guint i = 0; i < ev->binding->perf_counters->len; i++) {
		const struct field *field = ev->binding->perf_counters->pdata[i];
		bool is_threads = g_str_has_prefix(field->name, "perf_thread_");
		int64_t value = event_int(ev->event, field, 0);

		if (is_threads ? !ev->thread : !ev->cpu)
			continue;
		struct counter *counter = counter_for(ev, COUNTER_EVENTS, field->name,
						      is_threads ? NO_CPU : ev->cpu->id,
						      is_threads ? thread_id(ev->thread) : 0);

		if (counter->row.first == NONE ||
		    wrapping_sub(value, counter->row.first) != counter->now.value)
			counter_sample(ev, counter, value);
	}
}

void counters_save(struct model *model, int64_t ts, bool is_final)
{
	for (guint i = 0; i < model->counters->len; i++) {
		struct counter *counter = model->counters->pdata[i];

		if (!counter->is_dirty && !is_final)
			continue;
		/* One more instant, so that a change at the very end is in the lane. */
		if (is_final)
			writer_interval(model->writer, &counter->lane, &counter->now, ts + 1);
		writer_lane(model->writer, &counter->lane, is_final ? NULL : &counter->now);
		writer_row(model->writer, ROWS_COUNTERS, &counter->row);
		counter->is_dirty = false;
	}
}

bool counters_have_samples(const struct model *model)
{
	size_t logs = 0;

	for (guint i = 0; i < model->counters->len; i++)
		logs += ((const struct counter *)model->counters->pdata[i])->row.kind ==
			COUNTER_MESSAGES;
	return model->counter_index.count > logs;
}
