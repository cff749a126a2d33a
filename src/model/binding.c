#include "model/binding.h"

#include "dialect/spans.h"

/* A damaged trace can hold any number, so only this many raw syscalls get a binding. */
#define MAX_RAW_SYSCALLS 16384

/*
 * These count only if such an event occurred, and not if one was declared. Function calls and
 * allocations are detected from fields, and a flight recorder overwrites its state dump.
 */
#define RECORDED_IF_SEEN ((unsigned)(RECORDED_CALLS | RECORDED_HEAP | RECORDED_DUMP))

static void note_event(struct model *model, struct machine *machine, struct event_name name)
{
	if (!machine_add_event(machine, name))
		return;
	for (struct tracker *const *tracker = model->trackers; *tracker; tracker++)
		for (const struct handler *handler = (*tracker)->handlers;
		     handler && handler->event; handler++)
			if (handler->recorded && event_name_is(name, handler->event))
				machine->recorded |= handler->recorded & ~RECORDED_IF_SEEN;
}

void bindings_note_declared(struct model *model, const struct channel *channel)
{
	GHashTableIter names;

	g_hash_table_iter_init(&names, channel->declared);
	for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
		note_event(model, machine_of(model, channel),
			   event_name_of(channel->source, name, NULL));
}

static const struct handler *first_fit(const struct tracker *tracker,
				       const struct event_class *class, struct event_name name,
				       struct bound_fields *fields)
{
	for (const struct handler *handler = tracker->handlers; handler && handler->event;
	     handler++)
		if (event_name_is(name, handler->event) &&
		    (!handler->only || has_word(handler->only, name.subject)) &&
		    fields_bind(class, handler->fields, fields))
			return handler;
	return NULL;
}

static enum event_role role_of(struct event_name name)
{
	static const struct {
		const char *event;
		enum event_role role;
	} roles[] = {
		{ "sched:sched_switch", ROLE_SWITCH },
		{ "sched:sched_waking", ROLE_WAKING },
		{ "sched:sched_wakeup", ROLE_WAKING },
		{ "sched:sched_process_exec", ROLE_EXEC },
		{ "syscalls:sys_enter", ROLE_SYSCALL_ENTRY },
		{ "syscalls:sys_exit", ROLE_SYSCALL_EXIT },
		{ "user:stack", ROLE_CALL_ENDED },
		{ "perf:sample", ROLE_SAMPLE },
		{ "ftrace:kernel_stack", ROLE_STACK },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
		if (event_name_is(name, roles[i].event))
			return roles[i].role;
	return ROLE_OTHER;
}

static void bind_handlers(struct model *model, struct binding *binding,
			  const struct event_class *class, struct event_name name)
{
	GArray *handlers = g_array_new(TRUE, TRUE, sizeof(struct bound_handler));

	note_event(model, binding->machine, name);
	for (struct tracker *const *tracker = model->trackers; *tracker; tracker++) {
		struct bound_handler bound;
		const struct handler *handler = first_fit(*tracker, class, name, &bound.fields);

		if (!handler)
			continue;
		binding->machine->recorded |= handler->recorded;
		bound.run = handler->run;
		bound.tag = handler->tag;
		if (bound.run)
			g_array_append_val(handlers, bound);
	}
	binding->handlers = (void *)g_array_free(handlers, FALSE);
	binding->role = role_of(name);
	binding->subject = writer_slice(model->writer, name.subject);
	binding->subject_text = slice_intern(name.subject);
	binding->call_trackers = trackers_for_call(model, name.subject);
}

static void bind_switch(struct binding *binding, const struct event_class *class)
{
	static const struct field_spec specs[] = { { "prev_pid", AS_TID }, { 0 } };
	struct bound_fields fields;

	if (!binding->handlers->run || !fields_bind(class, specs, &fields)) {
		binding->role = ROLE_OTHER;
		return;
	}
	binding->leaving_tid = fields.at[0];
	binding->machine->recorded |= binding->has_stack ? RECORDED_SWITCH_STACKS : 0;
}

struct binding *binding_new(struct model *model, const struct event_class *class)
{
	const struct channel *channel = model->sources->channels->pdata[class->channel];
	struct event_name name =
		span_event_name(channel, class, event_name_of(channel->source, class->name, class));
	struct binding *binding = g_new0(struct binding, 1);

	binding->channel = channel;
	binding->machine = machine_of(model, channel);
	binding->is_userspace = is_userspace(channel->source);
	binding->contexts = contexts_bind(class, name);
	binding->names_thread = contexts_name_thread(&binding->contexts);
	binding->has_stack = contexts_have_stack(&binding->contexts);
	binding->machine->recorded |= binding->has_stack ? RECORDED_STACKS : 0;
	binding->perf_counters = perf_counters_bind(class);
	bind_handlers(model, binding, class, name);
	if (binding->role == ROLE_SWITCH)
		bind_switch(binding, class);
	if (raw_syscalls_bind(class, name, &binding->raw))
		binding->by_syscall =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, binding_free);
	return binding;
}

/* An ftrace recording of every event has each syscall twice: by number, and by name. */
static bool has_named_twin(const struct binding *binding)
{
	static const char *const forms[][2] = { { "syscall_entry_", "syscall_exit_" },
						{ "syscalls:sys_enter_", "syscalls:sys_exit_" } };

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(forms); i++) {
		g_autofree char *name =
			g_strconcat(forms[i / 2][binding->raw.is_exit], i % 2 ? "new" : "",
				    binding->subject_text, NULL);

		if (g_hash_table_contains(binding->channel->declared, name))
			return !is_lttng(binding->channel->source);
	}
	return false;
}

const struct binding *binding_for_syscall(const struct current_event *ev, bool is_compat)
{
	const struct binding *raw = ev->binding;
	enum architecture architecture = ev->machine->architecture;
	uint64_t key = raw_syscall_key(&raw->raw, ev->event) * 2 + is_compat;
	struct binding *binding = g_hash_table_lookup(raw->by_syscall, &key);
	const struct source *source = raw->channel->source;

	if (G_LIKELY(binding))
		return binding;
	if (g_hash_table_size(raw->by_syscall) == MAX_RAW_SYSCALLS)
		return raw;
	binding = g_memdup2(raw, sizeof *raw);
	binding->by_syscall = NULL;
	binding->perf_counters = raw->perf_counters ? g_array_ref(raw->perf_counters) : NULL;
	binding->alias = raw_syscall_class(
		&raw->raw, is_compat ? abi_compatible(architecture) : architecture, ev->event);
	bind_handlers(ev->model, binding, binding->alias,
		      event_name_of(source, binding->alias->name, binding->alias));
	if (!is_compat && has_named_twin(binding)) {
		binding->handlers->run = NULL;
		binding->role = ROLE_OTHER;
		binding->has_stack = false;
	}
	g_hash_table_insert(raw->by_syscall, g_memdup2(&key, sizeof key), binding);
	return binding;
}

void binding_free(void *data)
{
	struct binding *binding = data;

	g_clear_pointer(&binding->by_syscall, g_hash_table_unref);
	g_clear_pointer(&binding->perf_counters, g_array_unref);
	event_class_free(binding->alias);
	g_free(binding->handlers);
	g_free(binding);
}
