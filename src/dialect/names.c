/*
 * perf writes "system:name", ftrace the bare name, and LTTng the bare name or "system_name". The
 * tables here hold the names that follow none of those rules.
 */
#include "dialect/names.h"

#include "base/words.h"
#include "dialect/trace_dat.h"

struct exception {
	const char *name;
	const char *recorded; /* LTTng's spelling first; "*" stands for the subject */
	const char *fields;   /* the class must have all of these */
};

/* The first match wins. */
static const struct exception kernel_events[] = {
	{ "perf:sample", "*", "perf_span" },
	{ "state_dump:process", "lttng_statedump_process_state" },
	{ "state_dump:pid_namespace", "lttng_statedump_process_pid_ns" },
	{ "state_dump:cpu", "lttng_statedump_cpu_topology" },
	{ "state_dump:block_device", "lttng_statedump_block_device" },
	{ "state_dump:file", "lttng_statedump_file_descriptor" },
	{ "irq_vectors:vector_entry", "x86_irq_vectors_*_entry irq_vectors:*_entry" },
	{ "irq_vectors:vector_exit", "x86_irq_vectors_*_exit irq_vectors:*_exit" },
	{ "ipi:ipi_entry", "*ipi_entry", "reason" },
	{ "ipi:ipi_exit", "*ipi_exit", "reason" },
	{ "kvm:kvm_entry", "kvm_x86_entry" },
	{ "kvm:kvm_exit", "kvm_x86_exit" },
	{ "kvm:kvm_inj_virq", "kvm_x86_inj_virq" },
	{ "exceptions:page_fault_user", "x86_exceptions_page_fault_user" },
	{ "exceptions:page_fault_kernel", "x86_exceptions_page_fault_kernel" },
	{ "compaction:mm_compaction_begin", "compaction_begin mm_compaction_begin" },
	{ "compaction:mm_compaction_end", "compaction_end mm_compaction_end" },
	{ "net:netif_receive_skb", "net_if_receive_skb inet_sock_local_in" },
	{ "net:net_dev_queue", "net_dev_queue inet_sock_local_out" },
	{ "perf:sample", "cpu-clock* task-clock* cycles* cpu-cycles*", "perf_period" },
	{ "ftrace:funcgraph_entry", "funcgraph_entry" },
	{ "ftrace:funcgraph_exit", "funcgraph_exit" },
	/* Without an id, "sys_exit" is what LTTng 2.0 calls the entry of exit(2). */
	{ "raw_syscalls:sys_enter", "sys_enter *syscall_entry_unknown", "id" },
	{ "raw_syscalls:sys_exit", "sys_exit *syscall_exit_unknown", "id" },
	{ "syscalls:sys_exit",
	  "syscall_exit_* compat_syscall_exit_* exit_syscall syscalls:sys_exit_*" },
	{ "syscalls:sys_enter",
	  "syscall_entry_* compat_syscall_entry_* syscalls:sys_enter_* sys_* compat_sys_*" },
	{ 0 },
};

static const struct exception user_events[] = {
	{ "user:function_entry", "lttng_ust_cyg_profile*:func_entry", "addr" },
	{ "user:function_exit", "lttng_ust_cyg_profile*:func_exit" },
	{ "user:log", "lttng_python:event ttop:python", "msg" },
	{ "user:stack", "ttop:stack", "dur frames" },
	{ "user:free", "*ust_libc:free", "ptr" },
	{ "user:allocate", "lttng_ust_libc:* ust_libc:*", "size" },
	{ "user:dump_start", "lttng_ust_statedump:start" },
	{ "user:module", "lttng_ust_statedump:bin_info lttng_ust_statedump:soinfo "
			 "lttng_ust_lib:load lttng_ust_dl:dlopen lttng_ust_dl:dlmopen" },
	{ "user:build_id", "lttng_ust_*:build_id" },
	{ "user:unload", "lttng_ust_lib:unload" },
	{ "user:bookkeeping", "lttng_ust_statedump:* lttng_ust_lib:* lttng_ust_dl:*" },
	/* `lttng enable-event --function` takes any name. */
	{ "probe:function_entry", "*_entry", "ip parent_ip" },
	{ "probe:function_exit", "*_return *_exit", "ip parent_ip" },
	{ 0 },
};

/* The kernel's systems for which lttng-modules has probes. */
static const char lttng_systems[] = "block irq jbd2 kmem napi net power preemptirq printk sched "
				    "signal skb sock timer udp vmscan workqueue writeback";

static bool matches(struct slice pattern, const char *name, struct slice *subject)
{
	const char *star = memchr(pattern.text, '*', pattern.len);
	size_t head = star ? (size_t)(star - pattern.text) : pattern.len;
	size_t tail = star ? pattern.len - head - 1 : 0;

	if (strncmp(name, pattern.text, head) != 0)
		return false;
	size_t len = strlen(name);

	if (!star ? len != head
		  : len < head + tail || memcmp(name + len - tail, star + 1, tail) != 0)
		return false;
	*subject = (struct slice){ name + head, len - head - tail };
	return true;
}

static const char *without_system(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

static bool has_fields(const struct event_class *class, const char *names)
{
	for (struct slice word; class && next_word(&names, &word);) {
		g_autofree char *name = slice_dup(word);

		if (!event_class_field(class, name))
			return false;
	}
	return true;
}

static bool find_exception(const struct exception *exception, const char *recorded,
			   const struct event_class *class, struct event_name *name)
{
	const char *bare = without_system(recorded);

	for (; exception->name; exception++) {
		const char *patterns = exception->recorded;
		struct slice subject;

		/* So many names end as a probe's do that only the fields can tell. */
		if (!class && g_str_has_prefix(exception->name, "probe:"))
			break;
		if (!class && g_str_equal(patterns, "*"))
			continue;
		for (struct slice pattern; next_word(&patterns, &pattern);)
			if ((matches(pattern, recorded, &subject) ||
			     (bare != recorded && matches(pattern, bare, &subject))) &&
			    has_fields(class, exception->fields)) {
				*name = (struct event_name){ exception->name, true, subject };
				return true;
			}
	}
	return false;
}

struct event_name event_name_of(const struct source *source, const char *recorded,
				const struct event_class *class)
{
	struct event_name name = { without_system(recorded), false, { "", 0 } };

	if (is_userspace(source))
		name = (struct event_name){ "user:event", true, { "", 0 } };
	else if (find_exception(kernel_events, recorded, class, &name))
		return name;
	find_exception(user_events, recorded, class, &name);
	return name;
}

bool event_name_is(struct event_name name, const char *wanted)
{
	if (name.has_system)
		return g_str_equal(name.text, wanted);

	const char *bare = without_system(wanted);
	size_t system = (size_t)(bare - wanted) - 1;

	return g_str_equal(name.text, bare) ||
	       (strncmp(name.text, wanted, system) == 0 && name.text[system] == '_' &&
		g_str_equal(name.text + system + 1, bare));
}

const char *channel_declares(const struct channel *channel, const char *wanted)
{
	GHashTableIter names;

	g_hash_table_iter_init(&names, channel->declared);
	for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
		if (event_name_is(event_name_of(channel->source, name, NULL), wanted))
			return name;
	return NULL;
}

static const struct exception *exception_for(const char *wanted)
{
	for (const struct exception *known = kernel_events; known->name; known++)
		if (g_str_equal(known->name, wanted))
			return known;
	return NULL;
}

static char *system_of(const char *tracepoint)
{
	return g_strndup(tracepoint, strcspn(tracepoint, ":"));
}

char *lttng_spelling(const char *tracepoint)
{
	const struct exception *known = exception_for(tracepoint);
	const char *bare = without_system(tracepoint);
	g_autofree char *system = system_of(tracepoint);

	if (g_str_equal(system, "syscalls"))
		return ftrace_event_name(system, bare);
	if (known && known->recorded[0] != '*' && !g_str_equal(system, "raw_syscalls"))
		return g_strndup(known->recorded, strcspn(known->recorded, " "));
	if (g_str_has_prefix(bare, system) || g_str_equal(system, "vmscan"))
		return g_strdup(bare);
	return g_strconcat(g_str_equal(system, "irq_vectors") ? "x86_" : "", system, "_", bare,
			   NULL);
}

char *lttng_event_name(const char *wanted)
{
	g_autofree char *system = system_of(wanted);

	if (g_str_has_suffix(system, "syscalls") ||
	    !(exception_for(wanted) || has_word(lttng_systems, slice_of(system))))
		return NULL;
	return lttng_spelling(wanted);
}

char *ftrace_event_name(const char *system, const char *name)
{
	if (g_str_has_prefix(name, "sys_enter_"))
		return g_strconcat("syscall_entry_", name + strlen("sys_enter_"), NULL);
	if (g_str_has_prefix(name, "sys_exit_"))
		return g_strconcat("syscall_exit_", name + strlen("sys_exit_"), NULL);
	return has_word("irq_vectors " STATE_DUMP_SYSTEM, slice_of(system))
		       ? g_strconcat(system, ":", name, NULL)
		       : g_strdup(name);
}
