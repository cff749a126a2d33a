#include "dialect/dialect.h"

/*
 * Alternatives are separated by spaces, and the first match wins. In an event's name, "*" stands
 * for its subject. A field that starts with "?" is optional.
 */
struct spelling {
	enum event_kind kind;
	const char *names;
	const char *fields[ROLES];
};

#define TASK [F_TID] = "tid pid", [F_NAME] = "?comm"
#define REQUEST                                                                                    \
	[F_DEVICE] = "dev", [F_NUMBER] = "sector", [F_SIZE] = "nr_sector", [F_FLAGS] = "?rwbs"
#define WOKEN TASK, [F_PRIO] = "?prio", [F_CPU] = "?target_cpu"

static const struct spelling spellings[] = {
	{ EVENT_SWITCH,
	  "sched_switch",
	  { [F_TID] = "prev_tid prev_pid",
	    [F_NAME] = "?prev_comm",
	    [F_PRIO] = "?prev_prio",
	    [F_STATE] = "prev_state",
	    [F_OTHER_TID] = "next_tid next_pid",
	    [F_OTHER_NAME] = "?next_comm",
	    [F_OTHER_PRIO] = "?next_prio" } },
	{ EVENT_WAKING, "sched_waking", { WOKEN } },
	{ EVENT_WAKEUP, "sched_wakeup", { WOKEN } },
	{ EVENT_WAKEUP_NEW, "sched_wakeup_new", { WOKEN } },
	{ EVENT_MIGRATE, "sched_migrate_task", { TASK, [F_CPU] = "dest_cpu" } },
	{ EVENT_SET_PRIO,
	  "sched_pi_setprio",
	  { TASK, [F_PRIO] = "newprio", [F_OTHER_PRIO] = "?oldprio" } },
	{ EVENT_FORK,
	  "sched_process_fork",
	  { [F_TID] = "parent_tid",
	    [F_PID] = "?parent_pid",
	    [F_NAME] = "?parent_comm",
	    [F_OTHER_TID] = "child_tid",
	    [F_OTHER_PID] = "?child_pid",
	    [F_OTHER_NAME] = "?child_comm",
	    [F_VALUES] = "?vtids" } },
	/* The kernel's own names, in which a "pid" is a thread's. */
	{ EVENT_FORK,
	  "sched_process_fork",
	  { [F_TID] = "parent_pid",
	    [F_NAME] = "?parent_comm",
	    [F_OTHER_TID] = "child_pid",
	    [F_OTHER_NAME] = "?child_comm" } },
	{ EVENT_EXEC,
	  "sched_process_exec",
	  { [F_TID] = "tid pid", [F_OTHER_TID] = "?old_tid old_pid", [F_NAME] = "filename" } },
	{ EVENT_EXIT, "sched_process_exit", { TASK } },
	{ EVENT_DUMP_THREAD,
	  "lttng_statedump_process_state",
	  { [F_TID] = "tid",
	    [F_PID] = "pid",
	    [F_PPID] = "?ppid",
	    [F_VTID] = "?vtid",
	    [F_VPID] = "?vpid",
	    [F_LEVEL] = "?ns_level",
	    [F_NAME] = "?name",
	    [F_FLAGS] = "?type",
	    [F_STATE] = "?status",
	    [F_CPU] = "?cpu",
	    [F_TABLE] = "?file_table_address" } },
	{ EVENT_DUMP_NAMESPACE,
	  "lttng_statedump_process_pid_ns",
	  { [F_TID] = "tid", [F_VTID] = "vtid", [F_VPID] = "vpid", [F_LEVEL] = "ns_level" } },
	{ EVENT_DUMP_CPU, "lttng_statedump_cpu_topology", { [F_CPU] = "cpu_id" } },
	{ EVENT_IRQ_ENTRY, "irq_handler_entry", { [F_NUMBER] = "irq", [F_NAME] = "?name" } },
	{ EVENT_IRQ_EXIT, "irq_handler_exit", { [F_NUMBER] = "irq" } },
	{ EVENT_VECTOR_ENTRY,
	  "x86_irq_vectors_*_entry irq_vectors:*_entry",
	  { [F_NUMBER] = "vector" } },
	{ EVENT_VECTOR_EXIT,
	  "x86_irq_vectors_*_exit irq_vectors:*_exit",
	  { [F_NUMBER] = "vector" } },
	{ EVENT_VECTOR_ENTRY, "*ipi_entry", { [F_NAME] = "reason" } },
	{ EVENT_VECTOR_EXIT, "*ipi_exit", { [F_NAME] = "reason" } },
	{ EVENT_SOFTIRQ_ENTRY, "irq_softirq_entry softirq_entry", { [F_NUMBER] = "vec" } },
	{ EVENT_SOFTIRQ_EXIT, "irq_softirq_exit softirq_exit", { [F_NUMBER] = "vec" } },
	{ EVENT_SOFTIRQ_RAISE, "irq_softirq_raise softirq_raise", { [F_NUMBER] = "vec" } },
	{ EVENT_TIMER_START,
	  "timer_hrtimer_start hrtimer_start",
	  { [F_NUMBER] = "hrtimer", [F_DUE] = "expires", [F_TIME] = "?softexpires" } },
	{ EVENT_TIMER_ENTRY,
	  "timer_hrtimer_expire_entry hrtimer_expire_entry",
	  { [F_NUMBER] = "hrtimer", [F_TIME] = "?now" } },
	{ EVENT_TIMER_ENTRY, "timer_expire_entry", { [F_NUMBER] = "timer" } },
	{ EVENT_TIMER_EXIT,
	  "timer_hrtimer_expire_exit hrtimer_expire_exit timer_expire_exit",
	  { [F_NUMBER] = "hrtimer timer" } },
	{ EVENT_IRQ_DISABLE, "preemptirq_irq_disable irq_disable" },
	{ EVENT_IRQ_ENABLE,
	  "preemptirq_irq_enable irq_enable",
	  { [F_ADDRESS] = "?ip", [F_TABLE] = "?parent_ip" } },
	{ EVENT_IRQ_OFF,
	  "sysak:irqoff",
	  { [F_TID] = "tid", [F_NAME] = "comm", [F_TIME] = "latency", [F_OTHER_NAME] = "stack" } },
	{ EVENT_VM_ENTRY, "kvm_x86_entry kvm_entry" },
	{ EVENT_VM_EXIT,
	  "kvm_x86_exit kvm_exit",
	  { [F_NUMBER] = "?exit_reason",
	    [F_FLAGS] = "?isa",
	    [F_CPU] = "?vcpu_id",
	    [F_NAME] = "?reason" } },
	{ EVENT_VM_INJECT, "kvm_x86_inj_virq kvm_inj_virq", { [F_NUMBER] = "irq vector" } },
	{ EVENT_SIGNAL, "signal_generate", { [F_TID] = "pid", [F_RESULT] = "sig" } },
	{ EVENT_DISK_SUBMIT, "block_bio_queue", { REQUEST } },
	{ EVENT_DISK_INSERT, "block_rq_insert", { REQUEST } },
	{ EVENT_DISK_ISSUE, "block_rq_issue", { REQUEST } },
	{ EVENT_DISK_COMPLETE, "block_rq_complete", { REQUEST, [F_RESULT] = "?error errors" } },
	{ EVENT_DUMP_DISK,
	  "lttng_statedump_block_device",
	  { [F_DEVICE] = "dev", [F_NAME] = "diskname" } },
	{ EVENT_DUMP_FILE,
	  "lttng_statedump_file_descriptor",
	  { [F_PID] = "?pid",
	    [F_TABLE] = "?file_table_address",
	    [F_NUMBER] = "fd",
	    [F_FLAGS] = "?flags",
	    [F_NAME] = "filename" } },
	{ EVENT_PACKET_IN,
	  "net_if_receive_skb netif_receive_skb inet_sock_local_in",
	  { [F_SIZE] = "?len" } },
	{ EVENT_PACKET_OUT, "net_dev_queue inet_sock_local_out", { [F_SIZE] = "?len" } },
	{ EVENT_FREQUENCY,
	  "power_cpu_frequency cpu_frequency",
	  { [F_STATE] = "state", [F_CPU] = "cpu_id" } },
	{ EVENT_IDLE, "power_cpu_idle cpu_idle", { [F_STATE] = "state", [F_CPU] = "cpu_id" } },
	{ EVENT_PAGE_ALLOC,
	  "kmem_mm_page_alloc mm_page_alloc",
	  { [F_NUMBER] = "?page", [F_SIZE] = "?order" } },
	{ EVENT_PAGE_FREE, "kmem_mm_page_free mm_page_free", { [F_SIZE] = "?order" } },
	{ EVENT_MESSAGE, "printk_console console", { [F_NAME] = "msg" } },
	{ EVENT_MESSAGE, "ttop:message", { [F_NAME] = "msg", [F_OTHER_NAME] = "source" } },
	{ EVENT_SAMPLE,
	  "cpu-clock* task-clock* cycles* cpu-cycles*",
	  { [F_TIME] = "perf_period" } },
	{ EVENT_CALL_ENTRY, "lttng_ust_cyg_profile*:func_entry", { [F_ADDRESS] = "addr" } },
	{ EVENT_CALL_EXIT, "lttng_ust_cyg_profile*:func_exit", { [F_ADDRESS] = "?addr" } },
	{ EVENT_CALL_ENTRY, "funcgraph_entry", { [F_ADDRESS] = "?func", [F_NAME] = "?name" } },
	{ EVENT_CALL_EXIT, "funcgraph_exit", { [F_ADDRESS] = "?func", [F_NAME] = "?name" } },
	{ EVENT_LOG, "lttng_python:event ttop:python", { [F_NAME] = "msg" } },
	{ EVENT_STACK, "ttop:stack", { [F_TIME] = "dur", [F_USER_STACK] = "frames" } },
	{ EVENT_FREE, "*ust_libc:free", { [F_ADDRESS] = "ptr" } },
	{ EVENT_ALLOCATE,
	  "lttng_ust_libc:* ust_libc:*",
	  { [F_ADDRESS] = "ptr out_ptr",
	    [F_SIZE] = "size",
	    [F_NUMBER] = "?nmemb",
	    [F_TABLE] = "?in_ptr",
	    [F_RESULT] = "?result" } },
	{ EVENT_DUMP_START, "lttng_ust_statedump:start" },
	{ EVENT_MODULE,
	  "lttng_ust_statedump:bin_info lttng_ust_statedump:soinfo lttng_ust_lib:load "
	  "lttng_ust_dl:dlopen lttng_ust_dl:dlmopen",
	  { [F_ADDRESS] = "baddr",
	    [F_SIZE] = "memsz",
	    [F_NAME] = "path sopath",
	    [F_FLAGS] = "?is_pic",
	    [F_STATE] = "?has_build_id" } },
	{ EVENT_BUILD_ID,
	  "lttng_ust_*:build_id",
	  { [F_ADDRESS] = "baddr", [F_VALUES] = "build_id" } },
	{ EVENT_UNLOAD, "lttng_ust_lib:unload", { [F_ADDRESS] = "baddr" } },
	{ EVENT_BOOKKEEPING, "lttng_ust_statedump:* lttng_ust_lib:* lttng_ust_dl:*" },
	/* Raw syscalls come first: without an id, "sys_exit" is the entry of exit(2). */
	{ EVENT_SYSCALL_ENTRY, "sys_enter", { [F_NUMBER] = "id", [F_VALUES] = "?args" } },
	{ EVENT_SYSCALL_EXIT, "sys_exit", { [F_NUMBER] = "id", [F_RESULT] = "ret" } },
	{ EVENT_SYSCALL_EXIT,
	  "syscall_exit_* compat_syscall_exit_* exit_syscall",
	  { [F_RESULT] = "?ret" } },
	{ EVENT_SYSCALL_ENTRY,
	  "syscall_entry_* compat_syscall_entry_* sys_* compat_sys_*",
	  { [F_FLAGS] = "?clone_flags flags op",
	    [F_ADDRESS] = "?uaddr",
	    [F_SIZE] = "?val",
	    [F_TID] = "?pid",
	    [F_RESULT] = "?sig" } },
	/* lttng enable-event --function takes any name. */
	{ EVENT_CALL_ENTRY, "*_entry", { [F_ADDRESS] = "ip", [F_TABLE] = "parent_ip" } },
	{ EVENT_CALL_EXIT, "*_return *_exit", { [F_ADDRESS] = "ip", [F_TABLE] = "parent_ip" } },
};

static const char *const contexts[ROLES] = {
	[F_OWN_CPU] = "cpu_id",
	[F_OWN_TID] = "tid",
	[F_OWN_PID] = "pid",
	[F_OWN_PPID] = "ppid",
	[F_OWN_VTID] = "vtid",
	[F_OWN_VPID] = "vpid",
	[F_OWN_NAME] = "procname",
	[F_OWN_IP] = "ip",
	[F_KERNEL_STACK] = "callstack_kernel",
	[F_USER_STACK] = "callstack_user",
};

/* What converters put among the payload's fields instead. */
static const char *const inlined_contexts[ROLES] = {
	[F_OWN_CPU] = "perf_cpu cpu_id",
	[F_OWN_TID] = "perf_tid",
	[F_OWN_PID] = "perf_pid",
	[F_STACK] = "perf_callchain",
};

static bool next_word(const char **list, struct slice *word)
{
	*word = (struct slice){ *list, strcspn(*list, " ") };
	*list += word->len + (word->text[word->len] == ' ');
	return word->len > 0;
}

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

/* perf writes "sched:sched_switch". */
static bool is_named(const struct spelling *spelling, const char *name, struct slice *subject)
{
	const char *colon = strchr(name, ':');
	const char *names = spelling->names;

	for (struct slice pattern; next_word(&names, &pattern);)
		if (matches(pattern, name, subject) ||
		    (colon && matches(pattern, colon + 1, subject)))
			return true;
	return false;
}

static bool fits(const struct field *field, enum role role)
{
	if (role >= F_VALUES)
		return field_is_int_array(field);
	return role >= F_OWN_NAME ? field_is_text(field) : field_is_int(field);
}

static const struct field *find_field(const struct event_class *class, const char *names,
				      enum role role, bool is_context)
{
	for (struct slice word; names && next_word(&names, &word);) {
		g_autofree char *name = g_strndup(word.text, word.len);
		const struct field *field =
			(is_context ? event_class_context : event_class_field)(class, name);

		if (field && fits(field, role))
			return field;
	}
	return NULL;
}

static bool bind_fields(const struct spelling *spelling, const struct event_class *class,
			struct meaning *meaning)
{
	for (enum role role = 0; role < ROLES; role++) {
		const char *names = spelling->fields[role];
		bool is_optional = !names || names[0] == '?';

		meaning->fields[role] =
			names ? find_field(class, names + is_optional, role, false) : NULL;
		if (!meaning->fields[role] && !is_optional)
			return false;
	}
	meaning->kind = spelling->kind;
	return true;
}

static bool applies(const struct spelling *spelling, const struct source *source)
{
	return spelling->kind >= EVENT_CALL_ENTRY || !is_userspace(source);
}

enum event_kind dialect_kind(const struct source *source, const char *name)
{
	struct slice subject;

	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
		if (applies(&spellings[i], source) && is_named(&spellings[i], name, &subject))
			return spellings[i].kind;
	return EVENT_OTHER;
}

struct meaning dialect_bind(const struct source *source, const struct event_class *class)
{
	struct meaning meaning = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(spellings) && !meaning.kind; i++)
		if (!applies(&spellings[i], source) ||
		    !is_named(&spellings[i], class->name, &meaning.subject) ||
		    !bind_fields(&spellings[i], class, &meaning))
			meaning = (struct meaning){ 0 };
	for (enum role role = F_OWN_CPU; role < ROLES; role++) {
		if (!meaning.fields[role])
			meaning.fields[role] = find_field(class, contexts[role], role, true);
		if (!meaning.fields[role])
			meaning.fields[role] =
				find_field(class, inlined_contexts[role], role, false);
	}
	/* LTTng subtracts 100 from priorities. The kernel's own events, which say "pid", do not. */
	const struct field *tid = meaning.fields[F_TID];

	meaning.prio_bias = tid && g_str_has_suffix(tid->name, "tid") ? 100 : 0;
	return meaning;
}
