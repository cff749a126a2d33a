#include "model/model.h"

#include "model/counters.h"
#include "model/duplicates.h"
#include "model/source_rows.h"
#include "model/stacks.h"

/* If no trace says what the machine is, a syscall that only one kind has may. */
static enum architecture find_architecture(const struct sources *sources, const struct host *host)
{
	const char *guess = NULL;

	for (guint i = 0; i < sources->channels->len; i++) {
		const struct channel *channel = sources->channels->pdata[i];
		GHashTableIter names;

		if (channel->source->host != host)
			continue;
		if (channel->source->machine)
			return abi_architecture(channel->source->machine);
		g_hash_table_iter_init(&names, channel->declared);
		for (void *name; !guess && g_hash_table_iter_next(&names, &name, NULL);) {
			g_autofree char *call =
				slice_dup(event_name_of(channel->source, name, NULL).subject);

			guess = abi_machine_by_call(call);
		}
	}
	return abi_architecture(guess);
}

static void add_machine(struct model *model, const struct host *host)
{
	struct machine *machine = machine_new(model, host);
	const struct source *source = source_rows_main_source(model->sources, host);

	machine->architecture = find_architecture(model->sources, host);
	machine->row = (struct host_row){
		.id = host->id,
		.name = writer_string(model->writer, host->name),
		.kernel = writer_string(model->writer, source->kernel),
		.tracer = writer_string(model->writer, source->tracer),
		.covered_from = model->sources->traced_from,
		.covered_to = FOREVER,
	};
	g_ptr_array_add(model->machines, machine);
}

struct model *model_new(struct sources *sources, struct writer *writer, struct lookahead lookahead,
			struct symbols *symbols, const struct model_setup *setup)
{
	struct model core = { sources, writer, lookahead, symbols, setup };

	trackers_arrange(&core, (struct sizes){ sizeof core, sizeof(struct machine),
						sizeof(struct cpu), sizeof(struct thread) });

	struct model *model = g_malloc0(core.sizes.model);

	*model = core;
	model->machines = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free);
	model->bindings = g_ptr_array_new_with_free_func(binding_free);
	model->delegation = delegation_new();
	model->live = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < sources->hosts->len; i++)
		add_machine(model, sources->hosts->pdata[i]);
	for (guint i = 0; i < sources->channels->len; i++)
		bindings_note_declared(model, sources->channels->pdata[i]);
	source_rows_write_sources(model);
	for (struct tracker *const *tracker = model->trackers; *tracker; tracker++)
		model->identify = (*tracker)->identify ? (*tracker)->identify : model->identify;
	CALL_HOOKS(model, start, model);
	return model;
}

void model_free(struct model *model)
{
	g_autoptr(GList) live = g_hash_table_get_keys(model->live);

	for (const GList *link = live; link; link = link->next)
		thread_free(model, link->data);
	for (size_t i = 0; i < REMEMBERED_DEAD; i++)
		thread_free(model, model->dead[i]);
	for (guint i = 0; i < model->machines->len; i++) {
		struct machine *machine = model->machines->pdata[i];

		CALL_HOOKS(model, clear_machine, model, machine);
		for (guint j = 0; j < machine->cpus->len; j++)
			cpu_free(machine->cpus->pdata[j]);
	}
	CALL_HOOKS(model, clear, model);
	g_hash_table_unref(model->live);
	g_ptr_array_unref(model->bindings);
	g_ptr_array_unref(model->machines);
	g_free(model->delegation);
	g_free(model);
}

static void gap_opens(void *data, const struct gap *gap)
{
	struct model *model = data;

	CALL_HOOKS(model, gap_opens, model, gap);
}

static void gap_closes(void *data, const struct gap *gap)
{
	struct model *model = data;

	CALL_HOOKS(model, gap_closes, model, gap);
}

struct gap_listener model_listener(struct model *model)
{
	return (struct gap_listener){ gap_opens, gap_closes, model };
}

static void bind(struct model *model, const struct event_class *class)
{
	struct binding *binding = binding_new(model, class);
	bool is_followed = binding->handlers->run || binding->by_syscall || binding->role;

	binding->row = source_rows_write_class(model, class);
	binding->may_repeat =
		is_followed && duplicates_possible(model, binding->channel, class->name);
	binding->is_plain = !binding->may_repeat && !binding->names_thread && !binding->has_stack &&
			    !binding->perf_counters && !binding->by_syscall &&
			    !binding->machine->has_guests;
	g_ptr_array_add(model->bindings, binding);
}

static NEVER_INLINE void bind_new_classes(struct model *model)
{
	while (model->bindings->len < model->sources->classes->len)
		bind(model, model->sources->classes->pdata[model->bindings->len]);
}

/* Returns the id of the thread that the event is stored under. */
static ALWAYS_INLINE uint32_t handle(struct current_event *ev)
{
	const struct binding *binding = ev->binding;
	uint32_t thread = thread_id(ev->thread);

	for (ev->handler = binding->handlers; ev->handler->run; ev->handler++)
		ev->handler->run(ev);
	return binding->role == ROLE_SWITCH && ev->cpu ? (uint32_t)ev->cpu->last_switch.old_thread
						       : thread;
}

/*
 * Whether a raw syscall has a 32-bit program's number. On x86 the exit of an exec tells, since it
 * has the number that the new program would have used.
 */
static bool is_compat_call(const struct current_event *ev)
{
	const struct raw_syscalls *raw = &ev->binding->raw;
	int64_t tid = event_int(ev->event, ev->binding->contexts.tid, NONE);
	struct thread *thread = tid > 0   ? thread_find(ev->machine, tid)
				: ev->cpu ? ev->cpu->current
					  : NULL;

	if (G_UNLIKELY(thread && raw->is_exit && call_kind(thread) == CALL_EXEC)) {
		enum architecture own = ev->machine->architecture;
		int64_t number = event_int(ev->event, raw->number, 0);

		if (slice_is(abi_syscall_name(own, number), "execve"))
			thread->is_compat = false;
		else if (slice_is(abi_syscall_name(abi_compatible(own), number), "execve"))
			thread->is_compat = true;
	}
	return raw->is_compat || (thread && thread->is_compat);
}

static NEVER_INLINE uint32_t follow_any_event(struct current_event *ev, struct event *event)
{
	if (event->cpu == NO_CPU) {
		int64_t number = event_int(event, ev->binding->contexts.cpu, NO_CPU);

		event->cpu = number >= 0 && number < MAX_CPUS ? (int32_t)number : NO_CPU;
	}
	ev->cpu = cpu_get(ev->model, ev->machine, event->cpu);
	ev->thread = NULL;
	if (ev->binding->by_syscall)
		ev->binding = binding_for_syscall(ev, is_compat_call(ev));

	const struct binding *binding = ev->binding;
	bool is_repeat = binding->may_repeat && ev->cpu && duplicates_is_repeat(ev);

	if (is_repeat && binding->role == ROLE_SWITCH)
		ev->thread =
			thread_find_any(ev->machine, event_int(event, binding->leaving_tid, 0));
	else if (binding->names_thread)
		ev->thread = ev->model->identify(ev);
	else if (ev->cpu)
		ev->thread = ev->cpu->current;
	if (binding->perf_counters)
		counters_on_contexts(ev);
	if (binding->has_stack)
		stacks_on_event(ev);

	uint32_t thread = is_repeat ? thread_id(ev->thread) : handle(ev);

	if (ev->machine->has_guests)
		CALL_HOOKS(ev->model, after_event, ev);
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

static void save_threads(struct model *model, int64_t ts, bool is_final)
{
	/* They come in a fixed order, so that the same trace always gives the same store. */
	g_autoptr(GPtrArray) threads = threads_alive(model, NULL);

	for (guint i = 0; i < threads->len; i++) {
		struct thread *thread = threads->pdata[i];

		if (is_final && !is_idle(thread))
			CALL_HOOKS(model, life, model, thread, LIFE_TRACE_ENDS, ts);
		thread_save(model, thread, ts, is_final);
	}
}

static void save_machine(struct model *model, struct machine *machine, struct trace_row *trace)
{
	if (trace->complete)
		CALL_HOOKS(model, finish, model, machine, trace->until);
	for (struct cpu *cpu = NULL; (cpu = cpu_after(machine, cpu));)
		cpu_save(model, cpu, trace->until, trace->complete);
	source_rows_note_clock(machine, trace->start);
	writer_row(model->writer, ROWS_HOSTS, &machine->row);
	trace->recorded |= machine->recorded;
	for (unsigned cause = 1; cause <= MAX_CAUSES; cause++)
		if (model->setup->causes[cause].needs &&
		    machine_meets(machine, model->setup->causes[cause].needs))
			trace->checked |= INT64_C(1) << cause;
}

void model_save(struct model *model, struct trace_row *trace)
{
	bind_new_classes(model);
	for (guint i = 0; i < model->machines->len; i++)
		save_machine(model, model->machines->pdata[i], trace);
	save_threads(model, trace->until, trace->complete);
	if (trace->complete)
		delegation_finish(model);
	CALL_HOOKS(model, save, model, trace);
	source_rows_write_counts(model);
	trace->events = model->event_count;
	trace->lost_events = model->lost_events;
	trace->setup = model->setup->digest;
	writer_row(model->writer, ROWS_TRACE, trace);
}
