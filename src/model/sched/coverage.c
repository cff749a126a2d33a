#include "model/sched/coverage.h"

#include "model/io/disk.h"
#include "model/sched/irq.h"
#include "model/sched/sched.h"
#include "model/sched/syscall.h"

static struct machine *machine_of(const struct model *model, const struct channel *channel)
{
	return model->machines->pdata[channel->source->host->id];
}

static const char *switch_name(const struct model *model, const struct channel *channel)
{
	return model->switch_names->pdata[channel->id];
}

/* The next switch tells which thread has been running since `ts`. */
static void look_ahead(struct model *model, const struct channel *channel, struct cpu *cpu,
		       int64_t ts)
{
	const struct event *next =
		model->lookahead.find(model->lookahead.data, channel, (int32_t)cpu_number(cpu->id),
				      switch_name(model, channel));

	if (!next || cpu->current)
		return;
	struct meaning meaning = dialect_bind(channel->source, next->class);

	if (meaning.kind != EVENT_SWITCH)
		return;
	int64_t tid = event_int(next, meaning.fields[F_TID], 0);
	struct thread *thread = cpu_thread(model, cpu, tid);

	if (thread->cpu)
		return;
	if (!thread->row.name)
		thread_name(model, thread, event_text(next, meaning.fields[F_NAME]));
	sched_assume(model, cpu, thread, ts);
}

static void note_declared(struct model *model, const struct channel *channel)
{
	GHashTableIter names;
	void *name;

	g_ptr_array_add(model->switch_names, NULL);
	g_hash_table_iter_init(&names, channel->declared);
	while (g_hash_table_iter_next(&names, &name, NULL)) {
		enum event_kind kind = dialect_kind(channel->source, name);

		machine_of(model, channel)->declares[kind] = true;
		if (kind == EVENT_SWITCH)
			model->switch_names->pdata[channel->id] = name;
	}
}

void coverage_start(struct model *model)
{
	const GPtrArray *channels = model->sources->channels;

	for (guint i = 0; i < channels->len; i++)
		note_declared(model, channels->pdata[i]);
	for (guint i = 0; i < channels->len; i++) {
		const struct channel *channel = channels->pdata[i];
		struct machine *machine = machine_of(model, channel);

		/* Userspace has a stream for every CPU that could ever be plugged in. */
		if (is_userspace(channel->source))
			continue;
		for (guint j = 0; j < channel->cpus->len; j++) {
			struct cpu *cpu =
				cpu_get(model, machine, g_array_index(channel->cpus, int32_t, j));

			cpu->has_stream = true;
			machine->has_cpu_streams |= channel->source->is_kernel;
			if (!switch_name(model, channel))
				continue;
			cpu->recorders++;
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
			    g_hash_table_contains(gap->channel->declared, "funcgraph_entry"));
}

void coverage_gap_opens(void *data, const struct gap *gap)
{
	struct model *model = data;
	struct cpu *cpu = cpu_of(model, gap);

	count_loss(model, gap);
	if (!cpu || !hides_events(gap))
		return;
	disks_abandon(model, cpu->machine, gap->from);
	if (!switch_name(model, gap->channel)) {
		cpu->machine->gap_count++;
		irq_abandon(model, cpu, 0, gap->from);
	} else if (--cpu->recorders <= 0 && !cpu->is_blind) {
		go_blind(model, cpu, gap->from);
	}
}

static void record(struct model *model, const struct gap *gap, const struct cpu *cpu)
{
	uint32_t host = gap->channel->source->host->id;
	struct gap_row row = {
		.id = model->gap_count++,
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

void coverage_gap_closes(void *data, const struct gap *gap)
{
	struct model *model = data;
	struct cpu *cpu = cpu_of(model, gap);

	record(model, gap, cpu);
	count_loss(model, gap);
	if (!cpu)
		return;
	struct host_row *host = &cpu->machine->row;

	if (hides_events(gap))
		disks_abandon(model, cpu->machine, gap->to);

	if (gap->kind == GAP_UNRECORDED && gap->is_open_ended && gap->from > 0)
		host->covered_to = MIN(host->covered_to, gap->from);
	else if (gap->kind == GAP_UNRECORDED && !gap->is_open_ended && gap->from == 0)
		host->covered_from = MAX(host->covered_from, gap->to);
	if (!switch_name(model, gap->channel)) {
		cpu->machine->gap_count += hides_events(gap);
		return;
	}
	if (hides_events(gap) && ++cpu->recorders > 0 && cpu->is_blind) {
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

void coverage_on_cpu_named(const struct current_event *ev)
{
	int64_t number = get_int(ev, F_CPU, NO_CPU);

	if (number < MAX_CPUS)
		ev->machine->named_cpus = MAX(ev->machine->named_cpus, number + 1);
}

void coverage_finish(struct model *model, struct machine *machine, int64_t ts)
{
	int64_t count = MAX(machine->named_cpus, machine->cpus->len);

	for (int32_t number = 0; number < count && machine->has_cpu_streams; number++) {
		const struct cpu *cpu =
			(guint)number < machine->cpus->len ? machine->cpus->pdata[number] : NULL;

		if (cpu && cpu->has_stream)
			continue;
		struct gap_row row = {
			.id = model->gap_count++,
			.dur = ts,
			.host = machine->host->id,
			.cpu = cpu_get(model, machine, number)->id,
			.channel = NONE,
			.kind = GAP_UNRECORDED,
			.events = NONE,
			.packets = NONE,
			.detail = writer_string(
				model->writer,
				"this CPU has no stream: its file is missing, or it was offline"),
			.hides_switches = true,
		};

		writer_row(model->writer, ROWS_GAPS, &row);
	}
}
