#include "model/counters.h"

#define LEFT_IDLE UINT32_MAX

struct counters {
	GPtrArray *all;
	struct intmap places; /* of those that counter_for() made, plus one */
	bool has_samples;     /* of anything but messages */
};

static struct counters *counters_of(const struct model *model)
{
	return model_state(model, &counters_tracker);
}

struct counter *counter_new(struct model *model, struct machine *machine, enum counter_kind kind,
			    const char *name)
{
	struct counter *counter = g_new0(struct counter, 1);

	counter->row = (struct counter_row){ counters_of(model)->all->len, machine->host->id, kind,
					     writer_string(model->writer, name), NO_CPU };
	counter->lane = (struct lane_builder){ .id = lane_id(LANE_COUNTER, counter->row.id),
					       .end = model->now };
	counter->now.state = STATE_IDLE;
	counter->is_dirty = true;
	g_ptr_array_add(counters_of(model)->all, counter);
	return counter;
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
	uint64_t known = intmap_get(&counters_of(ev->model)->places, key);

	if (known)
		return counters_of(ev->model)->all->pdata[known - 1];
	struct counter *counter = counter_new(ev->model, ev->machine, kind, name);

	counter->row.cpu = cpu;
	counter->row.thread = thread;
	counter->row.first = NONE;
	counters_of(ev->model)->has_samples |= kind != COUNTER_MESSAGES;
	intmap_set(&counters_of(ev->model)->places, key, counters_of(ev->model)->all->len);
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

enum {
	STATE,
	CPU
};

static const struct field_spec cpu_fields[] = {
	[STATE] = { "state" }, [CPU] = { "cpu_id" }, { 0 }
};

static void sample_cpu(const struct current_event *ev, enum counter_kind kind, const char *name,
		       int64_t value)
{
	int64_t number = get_int(ev, CPU, NO_CPU);

	if (number >= 0 && number < MAX_CPUS)
		counter_sample(ev,
			       counter_for(ev, kind, name,
					   cpu_id(ev->machine->host->id, (int32_t)number), 0),
			       value);
}

static void on_frequency(const struct current_event *ev)
{
	sample_cpu(ev, COUNTER_FREQUENCY, "cpu_frequency", get_int(ev, STATE, 0));
}

static void on_idle(const struct current_event *ev)
{
	int64_t state = get_int(ev, STATE, 0);

	sample_cpu(ev, COUNTER_LEVEL, "cpu_idle", state == LEFT_IDLE ? -1 : state);
}

enum {
	ORDER,
	PAGE
};

const struct field_spec page_alloc_fields[] = {
	[ORDER] = { "?order" }, [PAGE] = { "?page" }, { 0 }
};
const struct field_spec page_free_fields[] = { [ORDER] = { "?order" }, { 0 } };

int64_t page_event_bytes(const struct current_event *ev)
{
	int64_t bytes = (int64_t)PAGE_BYTES << CLAMP(get_int(ev, ORDER, 0), 0, 30);

	return get_int(ev, PAGE, 1) ? bytes * ev->handler->tag : 0;
}

static void on_pages(const struct current_event *ev)
{
	struct counter *counter = counter_for(ev, COUNTER_MEMORY, "kernel_memory", NO_CPU, 0);

	if (page_event_bytes(ev))
		counter_sample(ev, counter, counter->now.value + page_event_bytes(ev));
}

void counters_on_contexts(const struct current_event *ev)
{
	for (guint i = 0; i < ev->binding->perf_counters->len; i++) {
		struct perf_counter perf =
			g_array_index(ev->binding->perf_counters, struct perf_counter, i);
		int64_t value = event_int(ev->event, perf.field, 0);

		if (perf.is_per_thread ? !ev->thread : !ev->cpu)
			continue;
		struct counter *counter =
			counter_for(ev, COUNTER_EVENTS, perf.field->name,
				    perf.is_per_thread ? NO_CPU : ev->cpu->id,
				    perf.is_per_thread ? thread_id(ev->thread) : 0);

		if (counter->row.first == NONE ||
		    wrapping_sub(value, counter->row.first) != counter->now.value)
			counter_sample(ev, counter, value);
	}
}

static void save(struct model *model, struct trace_row *trace)
{
	bool is_final = trace->complete;

	trace->recorded |= counters_of(model)->has_samples ? RECORDED_COUNTERS : 0;
	for (guint i = 0; i < counters_of(model)->all->len; i++) {
		struct counter *counter = counters_of(model)->all->pdata[i];

		if (!counter->is_dirty && !is_final)
			continue;
		/* One more instant, so that a change at the very end is in the lane. */
		if (is_final)
			writer_interval(model->writer, &counter->lane, &counter->now,
					trace->until + 1);
		writer_lane(model->writer, &counter->lane, is_final ? NULL : &counter->now);
		writer_row(model->writer, ROWS_COUNTERS, &counter->row);
		counter->is_dirty = false;
	}
}

static void counter_free(void *counter)
{
	bytes_clear(&((struct counter *)counter)->lane.chunk);
	g_free(counter);
}

static void start(struct model *model)
{
	counters_of(model)->all = g_ptr_array_new_with_free_func(counter_free);
}

static void clear(struct model *model)
{
	g_ptr_array_unref(counters_of(model)->all);
	intmap_clear(&counters_of(model)->places);
}

static const struct handler handlers[] = {
	{ "power:cpu_frequency", cpu_fields, on_frequency, .recorded = RECORDED_COUNTERS },
	{ "power:cpu_idle", cpu_fields, on_idle, .recorded = RECORDED_COUNTERS },
	{ "kmem:mm_page_alloc", page_alloc_fields, on_pages, .tag = 1,
	  .recorded = RECORDED_COUNTERS },
	{ "kmem:mm_page_free", page_free_fields, on_pages, .tag = -1 },
	{ 0 },
};

struct tracker counters_tracker = {
	handlers,       { .model = sizeof(struct counters) }, .start = start, .save = save,
	.clear = clear,
};
