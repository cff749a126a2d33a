#include "model/sched/coverage.h"

#include "model/sched/irq.h"
#include "model/sched/sched.h"

struct coverage {
	GPtrArray *switch_names; /* by channel: what it calls a switch, or NULL */
	int64_t gap_count;
};

struct machine_coverage {
	bool has_cpu_streams;
};

struct cpu_coverage {
	int recorders; /* streams that record its switches now */
	bool has_stream;
};

static struct coverage *coverage_of(const struct model *model)
{
	return model_state(model, &coverage_tracker);
}

static struct machine_coverage *machine_coverage(const struct machine *machine)
{
	return machine_state(machine, &coverage_tracker);
}

static struct cpu_coverage *cpu_coverage(const struct cpu *cpu)
{
	return cpu_state(cpu, &coverage_tracker);
}

static const char *switch_name(const struct model *model, const struct channel *channel)
{
	return coverage_of(model)->switch_names->pdata[channel->id];
}

/* The next switch tells which thread has been running since `ts`. */
static void look_ahead(struct model *model, const struct channel *channel, struct cpu *cpu,
		       int64_t ts)
{
	enum {
		TID,
		NAME
	};
	static const struct field_spec specs[] = {
		[TID] = { "prev_pid", AS_TID }, [NAME] = { "?prev_comm", AS_TEXT }, { 0 }
	};
	struct bound_fields fields;
	const struct event *next =
		model->lookahead.find(model->lookahead.data, channel, (int32_t)cpu_number(cpu->id),
				      switch_name(model, channel));

	if (!next || cpu->current || !fields_bind(next->class, specs, &fields))
		return;
	int64_t tid = event_int(next, fields.at[TID], 0);
	struct thread *thread = cpu_thread(model, cpu, tid);

	if (thread->cpu)
		return;
	if (!thread->row.name)
		thread_name(model, thread, event_text(next, fields.at[NAME]));
	sched_assume(model, cpu, thread, ts);
}

static void start(struct model *model)
{
	const GPtrArray *channels = model->sources->channels;

	coverage_of(model)->switch_names = g_ptr_array_new();
	for (guint i = 0; i < channels->len; i++)
		g_ptr_array_add(coverage_of(model)->switch_names,
				(void *)channel_declares(channels->pdata[i], "sched:sched_switch"));
	for (guint i = 0; i < channels->len; i++) {
		const struct channel *channel = channels->pdata[i];
		struct machine *machine = machine_of(model, channel);

		/* Userspace has a stream for every CPU that could ever be plugged in. */
		if (is_userspace(channel->source))
			continue;
		for (guint j = 0; j < channel->cpus->len; j++) {
			struct cpu *cpu =
				cpu_get(model, machine, g_array_index(channel->cpus, int32_t, j));

			cpu_coverage(cpu)->has_stream = true;
			machine_coverage(machine)->has_cpu_streams |= channel->source->is_kernel;
			if (!switch_name(model, channel))
				continue;
			cpu_coverage(cpu)->recorders++;
			look_ahead(model, channel, cpu, 0);
		}
	}
}

static struct cpu *cpu_of(struct model *model, const struct gap *gap)
{
	return is_userspace(gap->channel->source)
		       ? NULL
		       : cpu_get(model, machine_of(model, gap->channel), gap->cpu);
}

static void go_blind(struct model *model, struct cpu *cpu, int64_t ts)
{
	struct blind_spot spot = { ts, FOREVER };

	sched_lose_track(model, cpu, ts);
	cpu->is_blind = true;
	cpu->machine->blind_cpus++;
	cpu->machine->last_blind_from = ts;
	g_array_append_val(cpu->blind_spots, spot);
}

/* A gap of no length, such as a flaw in a header, hides nothing unless events were lost in it. */
static bool hides_events(const struct gap *gap)
{
	return gap->to > gap->from || gap->kind == GAP_LOST;
}

static void count_loss(struct model *model, const struct gap *gap)
{
	struct machine *machine = machine_of(model, gap->channel);

	machine->losses += gap->kind != GAP_UNRECORDED && hides_events(gap) &&
			   (is_userspace(gap->channel->source) ||
			    channel_declares(gap->channel, "ftrace:funcgraph_entry"));
}

static void gap_opens(struct model *model, const struct gap *gap)
{
	struct cpu *cpu = cpu_of(model, gap);

	count_loss(model, gap);
	if (!cpu || !hides_events(gap))
		return;
	CALL_HOOKS(model, forget, model, cpu->machine, gap->from);
	if (!switch_name(model, gap->channel)) {
		cpu->machine->gap_count++;
		irq_abandon(model, cpu, 0, gap->from);
	} else if (--cpu_coverage(cpu)->recorders <= 0 && !cpu->is_blind) {
		go_blind(model, cpu, gap->from);
	}
}

static void record(struct model *model, const struct gap *gap, const struct cpu *cpu)
{
	uint32_t host = gap->channel->source->host->id;
	struct gap_row row = {
		.id = coverage_of(model)->gap_count++,
		.ts = gap->from,
		.dur = gap->to - gap->from,
		.host = host,
		.cpu = cpu_id(host, gap->cpu),
		.channel = gap->channel->id,
		.kind = gap->kind,
		.events = gap->events,
		.packets = gap->packets,
		.detail = writer_string(model->writer, gap->detail),
		.hides_switches = cpu && cpu->is_blind && switch_name(model, gap->channel),
	};

	model->lost_events += MAX(gap->events, 0);
	writer_row(model->writer, ROWS_GAPS, &row);
}

static void gap_closes(struct model *model, const struct gap *gap)
{
	struct cpu *cpu = cpu_of(model, gap);

	record(model, gap, cpu);
	count_loss(model, gap);
	if (!cpu)
		return;
	struct host_row *host = &cpu->machine->row;

	if (hides_events(gap))
		CALL_HOOKS(model, forget, model, cpu->machine, gap->to);

	if (gap->kind == GAP_UNRECORDED && gap->is_open_ended && gap->from > 0)
		host->covered_to = MIN(host->covered_to, gap->from);
	else if (gap->kind == GAP_UNRECORDED && !gap->is_open_ended && gap->from == 0)
		host->covered_from = MAX(host->covered_from, gap->to);
	if (!switch_name(model, gap->channel)) {
		cpu->machine->gap_count += hides_events(gap);
		return;
	}
	if (hides_events(gap) && ++cpu_coverage(cpu)->recorders > 0 && cpu->is_blind) {
		cpu->is_blind = false;
		cpu->machine->blind_cpus--;
		cpu->machine->seen_since = gap->to;
		cpu->unknown_since = gap->to;
		g_array_index(cpu->blind_spots, struct blind_spot, cpu->blind_spots->len - 1).to =
			gap->to;
	}
	if (!cpu->is_blind && !cpu->current)
		look_ahead(model, gap->channel, cpu, gap->to);
}

/* An event may name a CPU that has no stream. Whatever is sent there is then out of sight. */
static void on_cpu_named(const struct current_event *ev)
{
	struct cpu *cpu = machine_coverage(ev->machine)->has_cpu_streams
				  ? cpu_get(ev->model, ev->machine, get_int(ev, 0, NO_CPU))
				  : NULL;

	if (G_UNLIKELY(cpu && !cpu_coverage(cpu)->has_stream) && !cpu->is_blind &&
	    is_recorded(ev->machine, RECORDED_SWITCHES))
		go_blind(ev->model, cpu, 0);
}

/* Writes a gap for each CPU that should have had a stream. */
static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	int64_t count = machine->cpus->len, most = MAX(8 * machine->row.cpus, 256);

	for (int32_t number = 0; number < count && machine_coverage(machine)->has_cpu_streams;
	     number++) {
		const struct cpu *cpu =
			(guint)number < machine->cpus->len ? machine->cpus->pdata[number] : NULL;

		/* One damaged number is not to make thousands of CPUs. */
		if (cpu ? cpu_coverage(cpu)->has_stream : count > most)
			continue;
		struct gap_row row = {
			.id = coverage_of(model)->gap_count++,
			.dur = ts,
			.host = machine->host->id,
			.cpu = cpu_get(model, machine, number)->id,
			.channel = NONE,
			.kind = GAP_UNRECORDED,
			.events = NONE,
			.packets = NONE,
			.detail = writer_string(model->writer,
						"this CPU has no stream: it was not recorded, its "
						"file is missing, or it was offline"),
			.hides_switches = true,
		};

		writer_row(model->writer, ROWS_GAPS, &row);
	}
}

static void clear(struct model *model)
{
	g_ptr_array_unref(coverage_of(model)->switch_names);
}

static const struct field_spec cpu_fields[] = { { "target_cpu dest_cpu cpu_id" }, { 0 } };

static const struct handler handlers[] = {
	{ "sched:sched_wakeup", cpu_fields, on_cpu_named },
	{ "sched:sched_waking", cpu_fields, on_cpu_named },
	{ "sched:sched_wakeup_new", cpu_fields, on_cpu_named },
	{ "sched:sched_migrate_task", cpu_fields, on_cpu_named },
	{ "state_dump:cpu", cpu_fields, on_cpu_named },
	{ 0 },
};

struct tracker coverage_tracker = {
	handlers,
	{ sizeof(struct coverage), sizeof(struct machine_coverage), sizeof(struct cpu_coverage) },
	.start = start,
	.gap_opens = gap_opens,
	.gap_closes = gap_closes,
	.finish = finish,
	.clear = clear,
};
