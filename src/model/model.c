#include "model/model.h"

#include "model/counters.h"
#include "model/duplicates.h"
#include "model/io/disk.h"
#include "model/io/files.h"
#include "model/irq_off.h"
#include "model/net/links.h"
#include "model/net/packets.h"
#include "model/net/sockets.h"
#include "model/sched/coverage.h"
#include "model/sched/irq.h"
#include "model/sched/kvm.h"
#include "model/sched/process.h"
#include "model/sched/sched.h"
#include "model/sched/syscall.h"
#include "model/sched/timers.h"
#include "model/sched/waits.h"
#include "model/sites.h"
#include "model/source_rows.h"
#include "model/stacks.h"
#include "model/user/calls.h"
#include "model/user/heap.h"

static void ignore(const struct current_event *ev G_GNUC_UNUSED)
{
}

static void on_wakeup(const struct current_event *ev)
{
	coverage_on_cpu_named(ev);
	waits_on_wakeup(ev);
}

static void on_packet_in(const struct current_event *ev)
{
	irq_note_work(ev, WAKE_NETWORK, 0);
	sockets_on_packet_in(ev);
	packets_on_in(ev);
}

static void on_packet_out(const struct current_event *ev)
{
	irq_on_packet_out(ev);
	sockets_on_packet_out(ev);
	packets_on_out(ev, irq_cause_now(ev));
}

static void on_other(const struct current_event *ev)
{
	if (ev->binding->is_userspace)
		calls_on_mark(ev);
}

static void (*const handlers[EVENT_KINDS])(const struct current_event *ev) = {
	[EVENT_SWITCH] = sched_on_switch,
	[EVENT_WAKING] = waits_on_waking,
	[EVENT_WAKEUP] = on_wakeup,
	[EVENT_WAKEUP_NEW] = waits_on_wakeup_new,
	[EVENT_MIGRATE] = waits_on_migrate,
	[EVENT_SET_PRIO] = sched_on_set_prio,
	[EVENT_FORK] = process_on_fork,
	[EVENT_EXEC] = process_on_exec,
	[EVENT_EXIT] = process_on_exit,
	[EVENT_DUMP_THREAD] = process_on_dump,
	[EVENT_DUMP_NAMESPACE] = process_on_dump_namespace,
	[EVENT_DUMP_CPU] = coverage_on_cpu_named,
	[EVENT_IRQ_ENTRY] = irq_on_entry,
	[EVENT_IRQ_EXIT] = irq_on_exit,
	[EVENT_VECTOR_ENTRY] = irq_on_entry,
	[EVENT_VECTOR_EXIT] = irq_on_exit,
	[EVENT_SOFTIRQ_ENTRY] = irq_on_entry,
	[EVENT_SOFTIRQ_EXIT] = irq_on_exit,
	[EVENT_SOFTIRQ_RAISE] = irq_on_raise,
	[EVENT_TIMER_ENTRY] = irq_on_entry,
	[EVENT_TIMER_EXIT] = irq_on_exit,
	[EVENT_TIMER_START] = timers_on_start,
	[EVENT_IRQ_DISABLE] = irq_off_on_disable,
	[EVENT_IRQ_ENABLE] = irq_off_on_enable,
	[EVENT_IRQ_OFF] = irq_off_on_report,
	[EVENT_VM_ENTRY] = kvm_on_entry,
	[EVENT_VM_EXIT] = kvm_on_exit,
	[EVENT_SIGNAL] = links_on_signal,
	[EVENT_SYSCALL_ENTRY] = syscall_on_entry,
	[EVENT_SYSCALL_EXIT] = syscall_on_exit,
	[EVENT_DISK_SUBMIT] = disk_on_submit,
	[EVENT_DISK_INSERT] = disk_on_insert,
	[EVENT_DISK_ISSUE] = disk_on_issue,
	[EVENT_DISK_COMPLETE] = disk_on_complete,
	[EVENT_DUMP_DISK] = disk_on_dump,
	[EVENT_DUMP_FILE] = files_on_dump,
	[EVENT_PACKET_IN] = on_packet_in,
	[EVENT_PACKET_OUT] = on_packet_out,
	[EVENT_FREQUENCY] = counters_on_frequency,
	[EVENT_IDLE] = counters_on_idle,
	[EVENT_PAGE_ALLOC] = counters_on_pages,
	[EVENT_PAGE_FREE] = counters_on_pages,
	[EVENT_MESSAGE] = counters_on_message,
	[EVENT_OTHER] = on_other,
	[EVENT_CALL_ENTRY] = calls_on_entry,
	[EVENT_CALL_EXIT] = calls_on_exit,
	[EVENT_LOG] = calls_on_log,
	[EVENT_ALLOCATE] = heap_on_allocate,
	[EVENT_FREE] = heap_on_free,
	[EVENT_DUMP_START] = sites_on_dump_start,
	[EVENT_MODULE] = sites_on_module,
	[EVENT_BUILD_ID] = sites_on_build_id,
	[EVENT_UNLOAD] = sites_on_unload,
};

static void machine_free(void *data)
{
	struct machine *machine = data;

	g_ptr_array_unref(machine->cpus);
	g_hash_table_unref(machine->threads);
	intmap_clear(&machine->raw_calls);
	g_clear_pointer(&machine->files, g_tree_unref);
	disks_free(machine->disks);
	g_free(machine->timers);
	g_clear_pointer(&machine->guest_cpus, g_array_unref);
	g_clear_pointer(&machine->spaces, g_hash_table_unref);
	g_clear_pointer(&machine->heaps, g_hash_table_unref);
	calls_free(machine->calls);
	g_free(machine);
}

static void binding_free(void *data)
{
	struct binding *binding = data;

	g_free(binding->file_call);
	g_clear_pointer(&binding->perf_counters, g_ptr_array_unref);
	g_free(binding);
}

static void add_machine(struct model *model, const struct host *host)
{
	struct machine *machine = g_new0(struct machine, 1);
	const struct source *source = source_rows_main_source(model->sources, host);

	machine->host = host;
	machine->row = (struct host_row){
		.id = host->id,
		.name = writer_string(model->writer, host->name),
		.kernel = writer_string(model->writer, source->kernel),
		.tracer = writer_string(model->writer, source->tracer),
		.covered_from = model->sources->traced_from,
		.covered_to = FOREVER,
	};
	machine->cpus = g_ptr_array_new_with_free_func((GDestroyNotify)cpu_free);
	machine->threads = g_hash_table_new(NULL, NULL);
	machine->state_bits = task_state_bits(source->kernel);
	g_ptr_array_add(model->machines, machine);
}

struct model *model_new(struct sources *sources, struct writer *writer, struct lookahead lookahead,
			struct symbols *symbols)
{
	struct model *model = g_new0(struct model, 1);

	model->sources = sources;
	model->writer = writer;
	model->lookahead = lookahead;
	model->symbols = symbols;
	model->machines = g_ptr_array_new_with_free_func(machine_free);
	model->bindings = g_ptr_array_new_with_free_func(binding_free);
	model->counters = g_ptr_array_new_with_free_func(counter_free);
	model->switch_names = g_ptr_array_new();
	model->live = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)thread_free, NULL);
	for (guint i = 0; i < sources->hosts->len; i++)
		add_machine(model, sources->hosts->pdata[i]);
	for (guint i = 0; i < sources->hosts->len; i++)
		kvm_tie(model, model->machines->pdata[i]);
	source_rows_write_sources(model);
	coverage_start(model);
	return model;
}

void model_free(struct model *model)
{
	for (size_t i = 0; i < REMEMBERED_DEAD; i++)
		thread_free(model->dead[i]);
	links_clear(model);
	packets_free(model->sendings);
	sites_free(model->sites);
	g_hash_table_unref(model->live);
	g_ptr_array_unref(model->switch_names);
	g_ptr_array_unref(model->counters);
	intmap_clear(&model->counter_index);
	g_ptr_array_unref(model->bindings);
	g_ptr_array_unref(model->machines);
	g_free(model);
}

struct gap_listener model_listener(struct model *model)
{
	return (struct gap_listener){ coverage_gap_opens, coverage_gap_closes, model };
}

static void bind(struct model *model, const struct event_class *class)
{
	struct binding *binding = g_new0(struct binding, 1);
	const struct channel *channel = model->sources->channels->pdata[class->channel];

	binding->meaning = dialect_bind(channel->source, class);
	binding->channel = channel;
	binding->machine = model->machines->pdata[channel->source->host->id];
	binding->row = source_rows_write_class(model, class);
	binding->subject = writer_slice(model->writer, binding->meaning.subject);
	binding->is_userspace = is_userspace(channel->source);
	binding->may_repeat =
		binding->meaning.kind && duplicates_possible(model, channel, class->name);
	binding->is_timer =
		binding->meaning.kind == EVENT_VECTOR_ENTRY && strstr(class->name, "timer");
	binding->machine->declares[binding->meaning.kind] = true;
	for (enum role role = F_OWN_TID; role <= F_OWN_NAME; role++)
		binding->names_thread |= role != F_OWN_IP && binding->meaning.fields[role];
	for (enum role role = F_KERNEL_STACK; role <= F_STACK; role++)
		binding->has_stack |= binding->meaning.fields[role] != NULL;
	binding->perf_counters = counters_bind(class);
	syscall_classify(binding, class);
	binding->handler =
		handlers[binding->meaning.kind] ? handlers[binding->meaning.kind] : ignore;
	binding->is_plain = !binding->may_repeat && !binding->names_thread && !binding->has_stack &&
			    !binding->perf_counters && !binding->machine->guest_cpus;
	g_ptr_array_add(model->bindings, binding);
}

static NEVER_INLINE void bind_new_classes(struct model *model)
{
	while (model->bindings->len < model->sources->classes->len)
		bind(model, model->sources->classes->pdata[model->bindings->len]);
}

/* Returns the id of the thread that the event is stored under. */
static ALWAYS_INLINE uint32_t handle(const struct current_event *ev)
{
	const struct binding *binding = ev->binding;
	uint32_t thread = thread_id(ev->thread);

	binding->handler(ev);
	return binding->meaning.kind == EVENT_SWITCH && ev->cpu
		       ? (uint32_t)ev->cpu->last_switch.old_thread
		       : thread;
}

static NEVER_INLINE uint32_t follow_any_event(struct current_event *ev, struct event *event)
{
	const struct binding *binding = ev->binding;

	if (event->cpu == NO_CPU) {
		int64_t number = get_int(ev, F_OWN_CPU, NO_CPU);

		event->cpu = number >= 0 && number < MAX_CPUS ? (int32_t)number : NO_CPU;
	}
	ev->cpu = cpu_get(ev->model, ev->machine, event->cpu);
	ev->thread = NULL;
	bool is_repeat = binding->may_repeat && ev->cpu && duplicates_is_repeat(ev);

	if (is_repeat && binding->meaning.kind == EVENT_SWITCH)
		ev->thread = thread_find_any(ev->machine, get_int(ev, F_TID, 0));
	else if (binding->names_thread)
		ev->thread = process_identify(ev);
	else if (ev->cpu)
		ev->thread = ev->cpu->current;
	if (binding->perf_counters)
		counters_on_contexts(ev);
	if (binding->has_stack)
		stacks_on_event(ev);

	uint32_t thread = is_repeat ? thread_id(ev->thread) : handle(ev);

	if (ev->machine->guest_cpus)
		kvm_follow(ev);
	return thread;
}

static inline uint32_t follow_event(struct current_event *ev, struct event *event,
				    const struct binding *binding)
{
	const GPtrArray *cpus = binding->machine->cpus;

	ev->event = event;
	ev->binding = binding;
	ev->machine = binding->machine;
	ev->ts = ev->model->now = event->ts;
	if (!binding->is_plain || (guint)event->cpu >= cpus->len || !cpus->pdata[event->cpu])
		return follow_any_event(ev, event);
	ev->cpu = cpus->pdata[event->cpu];
	ev->thread = ev->cpu->current;
	return handle(ev);
}

/* Each step has a loop of its own, in which the processor can work on several events at once. */
void model_events(struct model *model, struct event *events, size_t count)
{
	struct binding *bindings[MODEL_BATCH];
	uint32_t threads[MODEL_BATCH];
	struct current_event ev = { model };

	for (size_t i = 0; i < count; i++) {
		if (G_UNLIKELY(events[i].class->id >= model->bindings->len))
			bind_new_classes(model);
		bindings[i] = model->bindings->pdata[events[i].class->id];
		bindings[i]->row.events++;
	}
	for (size_t i = 0; i < count; i++, model->event_count++)
		threads[i] = follow_event(&ev, &events[i], bindings[i]);
	writer_events(model->writer, events, threads, count);
}

static int compare_threads(const void *a, const void *b)
{
	return compare_ints((*(struct thread *const *)a)->row.id,
			    (*(struct thread *const *)b)->row.id);
}

static void save_threads(struct model *model, int64_t ts, bool is_final)
{
	guint count;
	g_autofree void **threads = g_hash_table_get_keys_as_array(model->live, &count);

	/* In a fixed order, so that the same trace always gives the same store. */
	qsort(threads, count, sizeof *threads, compare_threads);
	for (guint i = 0; i < count; i++) {
		if (is_final && !is_idle(threads[i])) {
			waits_finish(model, threads[i], ts);
			syscall_abandon(model, threads[i], ts);
			descriptors_unref(
				model,
				g_steal_pointer(&((struct thread *)threads[i])->descriptors));
		}
		thread_save(model, threads[i], ts, is_final);
	}
}

static void for_each_cpu(struct model *model, int64_t ts,
			 void (*visit)(struct model *model, struct cpu *cpu, int64_t ts))
{
	for (guint i = 0; i < model->machines->len; i++) {
		const struct machine *machine = model->machines->pdata[i];

		for (guint j = 0; j < machine->cpus->len; j++)
			if (machine->cpus->pdata[j])
				visit(model, machine->cpus->pdata[j], ts);
	}
}

static void finish_cpu(struct model *model, struct cpu *cpu, int64_t ts)
{
	irq_abandon(model, cpu, 0, ts);
	sched_finish(model, cpu, ts);
	calls_save(model, cpu->calls, ts, true);
	cpu_save(model, cpu, ts, true);
}

static void checkpoint_cpu(struct model *model, struct cpu *cpu, int64_t ts)
{
	cpu_save(model, cpu, ts, false);
}

static int64_t subjects_of(const struct machine *machine)
{
	static const enum recorded subjects[EVENT_KINDS] = {
		[EVENT_SWITCH] = RECORDED_SWITCHES,     [EVENT_WAKING] = RECORDED_WAKEUPS,
		[EVENT_WAKEUP] = RECORDED_WAKEUPS,      [EVENT_SYSCALL_ENTRY] = RECORDED_SYSCALLS,
		[EVENT_IRQ_ENTRY] = RECORDED_IRQS,      [EVENT_SOFTIRQ_ENTRY] = RECORDED_IRQS,
		[EVENT_VECTOR_ENTRY] = RECORDED_IRQS,   [EVENT_FORK] = RECORDED_FORKS,
		[EVENT_TIMER_ENTRY] = RECORDED_TIMERS,  [EVENT_TIMER_START] = RECORDED_IRQ_OFF,
		[EVENT_IRQ_DISABLE] = RECORDED_IRQ_OFF, [EVENT_IRQ_OFF] = RECORDED_IRQ_OFF,
		[EVENT_VM_EXIT] = RECORDED_KVM,         [EVENT_DUMP_THREAD] = RECORDED_DUMP,
		[EVENT_DISK_ISSUE] = RECORDED_DISK,     [EVENT_FREQUENCY] = RECORDED_COUNTERS,
		[EVENT_IDLE] = RECORDED_COUNTERS,       [EVENT_PAGE_ALLOC] = RECORDED_COUNTERS,
		[EVENT_MESSAGE] = RECORDED_MESSAGES,
	};
	int64_t all = 0;

	for (size_t kind = 0; kind < EVENT_KINDS; kind++)
		all |= machine->declares[kind] ? subjects[kind] : 0;
	return all;
}

/* These are known by their fields, which only events that happened show. */
static int64_t subjects_seen(const struct model *model)
{
	int64_t all = 0;

	for (guint i = 0; i < model->bindings->len; i++) {
		const struct binding *binding = model->bindings->pdata[i];
		enum event_kind kind = binding->meaning.kind;

		if (binding->has_stack)
			all |= RECORDED_STACKS |
			       (kind == EVENT_SWITCH ? RECORDED_SWITCH_STACKS : 0);
		all |= kind == EVENT_CALL_ENTRY || kind == EVENT_LOG ? RECORDED_CALLS
		       : kind == EVENT_ALLOCATE                      ? RECORDED_HEAP
								     : 0;
	}
	return all;
}

void model_save(struct model *model, struct trace_row *trace)
{
	bind_new_classes(model);
	for (guint i = 0; i < model->machines->len; i++) {
		struct machine *machine = model->machines->pdata[i];

		if (trace->complete) {
			coverage_finish(model, machine, trace->until);
			disks_abandon(model, machine, trace->until);
			descriptors_finish(model, machine);
			heaps_finish(model, machine, trace->until);
			calls_save(model, machine->calls, trace->until, true);
		}
		source_rows_note_clock(machine, trace->start);
		writer_row(model->writer, ROWS_HOSTS, &machine->row);
		trace->recorded |= subjects_of(machine);
	}
	for_each_cpu(model, trace->until, trace->complete ? finish_cpu : checkpoint_cpu);
	save_threads(model, trace->until, trace->complete);
	links_flush(model);
	sites_save(model);
	trace->recorded |= subjects_seen(model);
	counters_save(model, trace->until, trace->complete);
	source_rows_write_counts(model);
	trace->recorded |= counters_have_samples(model) ? RECORDED_COUNTERS : 0;
	trace->events = model->event_count;
	trace->lost_events = model->lost_events;
	writer_row(model->writer, ROWS_TRACE, trace);
}
