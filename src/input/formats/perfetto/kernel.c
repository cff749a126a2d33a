#include "input/formats/perfetto/kernel.h"

#include "dialect/names.h"
#include "input/formats/perfetto/wire.h"

#define MOST_FIELDS 12
#define MOST_ARGUMENTS 6

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	BUNDLE_LOST = 3,
	BUNDLE_COMPACT = 4,
	EVENT_TIME = 1,
	EVENT_TID = 2,
	EVENT_SWITCH = 4,
	EVENT_FLAGS = 5,
	EVENT_GENERIC = 327,
	SWITCH_NEXT_PID = 6,
};

/* The lists of a CompactSched. */
enum {
	SWITCH_TIMES = 1,
	SWITCH_STATES,
	SWITCH_TIDS,
	SWITCH_PRIOS,
	NAMES,
	SWITCH_NAMES,
	WAKING_TIMES,
	WAKING_TIDS,
	WAKING_CPUS,
	WAKING_PRIOS,
	WAKING_NAMES,
	WAKING_FLAGS,
	LISTS
};

#define WAKE "$comm pid prio - target_cpu"
#define ISSUE "dev sector nr_sector bytes $rwbs $comm"
#define COMPLETE "dev sector nr_sector errors $rwbs"

/*
 * By their numbers in FtraceEvent. Fields are listed by their numbers, from 1: "$" marks text, "*"
 * a list, and "-" one that is left out.
 */
static const struct schema {
	const char *name, *fields;
} schemas[] = {
	[3] = { "print", "- $buf" },
	[4] = { "sched_switch",
		"$prev_comm prev_pid prev_prio prev_state $next_comm next_pid next_prio" },
	[11] = { "cpu_frequency", "state cpu_id" },
	[13] = { "cpu_idle", "state cpu_id" },
	[17] = { "sched_wakeup", WAKE },
	[18] = { "sched_blocked_reason", "pid caller io_wait" },
	[20] = { "sched_waking", WAKE },
	[21] = { "ipi_entry", "$reason" },
	[22] = { "ipi_exit", "$reason" },
	[24] = { "softirq_entry", "vec" },
	[25] = { "softirq_exit", "vec" },
	[26] = { "softirq_raise", "vec" },
	[36] = { "irq_handler_entry", "irq $name" },
	[37] = { "irq_handler_exit", "irq ret" },
	[45] = { "block_rq_issue", ISSUE },
	[46] = { "mm_vmscan_direct_reclaim_begin", "order" },
	[47] = { "mm_vmscan_direct_reclaim_end", "nr_reclaimed" },
	[48] = { "mm_vmscan_kswapd_wake", "nid order" },
	[99] = { "mm_compaction_begin" },
	[103] = { "mm_compaction_end" },
	[113] = { "suspend_resume", "$action val start" },
	[114] = { "sched_wakeup_new", WAKE },
	[119] = { "block_bio_queue", "dev sector nr_sector $rwbs $comm" },
	[125] = { "block_rq_complete", COMPLETE },
	[126] = { "block_rq_insert", ISSUE },
	[129] = { "block_rq_requeue", COMPLETE },
	[235] = { "task_newtask", "pid $comm clone_flags oom_score_adj" },
	[236] = { "task_rename", "pid $oldcomm $newcomm oom_score_adj" },
	[237] = { "sched_process_exec", "$filename pid old_pid" },
	[238] = { "sched_process_exit", "$comm pid tgid prio" },
	[239] = { "sched_process_fork", "$parent_comm parent_pid $child_comm child_pid" },
	[240] = { "sched_process_free", "$comm pid prio" },
	[324] = { "signal_deliver", "code sa_flags sig" },
	[325] = { "signal_generate", "code $comm group pid result sig" },
	[329] = { "sys_enter", "id *args" },
	[330] = { "sys_exit", "id ret" },
	[334] = { "mark_victim", "pid" },
	[353] = { "sched_pi_setprio", "$comm newprio oldprio pid" },
	[408] = { "console", "$msg" },
	[491] = { "sched_migrate_task", "$comm pid prio orig_cpu dest_cpu" },
	[551] = { "hrtimer_start", "hrtimer function expires softexpires mode" },
	[552] = { "hrtimer_cancel", "hrtimer" },
	[553] = { "hrtimer_expire_entry", "hrtimer now function" },
	[554] = { "hrtimer_expire_exit", "hrtimer" },
	[559] = { "irq_vectors:local_timer_entry", "vector" },
	[560] = { "irq_vectors:local_timer_exit", "vector" },
};

static void add_fields(struct recording *recording, const char *names, struct scanner message)
{
	struct wire_field found[MOST_FIELDS + 1] = { 0 };
	int64_t list[MOST_ARGUMENTS];
	size_t count = 0, number = 0;

	for (struct wire_field field; wire_next(&message, &field);) {
		if (field.number <= MOST_FIELDS)
			found[field.number] = field;
		if (field.number == 2 && count < MOST_ARGUMENTS)
			list[count++] = (int64_t)field.value;
	}
	for (struct slice name; next_word(&names, &name);) {
		const struct wire_field *field = &found[++number];
		struct slice bare = { name.text + 1, name.len - 1 };

		if (*name.text == '$')
			recording_put_text(recording, bare,
					   field->has_body ? slice_strip(wire_slice(field->body))
							   : slice_of(""));
		else if (*name.text == '*')
			recording_ints(recording, "args", list, count);
		else if (*name.text != '-')
			recording_put_int(recording, name, (int64_t)field->value);
	}
}

/* An event that Perfetto has no schema for carries its own names. */
static void add_generic_fields(struct recording *recording, struct scanner message)
{
	enum {
		FIELD = 2,
		NAME = 1,
		TEXT = 3,
		SIGNED = 4,
		UNSIGNED = 5
	};

	for (struct wire_field field, text; wire_next(&message, &field);) {
		struct slice name = wire_text(field.body, NAME);

		if (field.number != FIELD || memchr(name.text, 0, name.len))
			continue;
		if (wire_find(field.body, TEXT, &text))
			recording_put_text(recording, name, wire_slice(text.body));
		else
			recording_put_int(
				recording, name,
				wire_int(field.body, SIGNED, wire_int(field.body, UNSIGNED, 0)));
	}
}

static void note_running(struct perfetto_kernel *kernel, int64_t cpu, int64_t tid)
{
	intmap_set(&kernel->running, (uint64_t)cpu, (uint64_t)(uint32_t)tid + 1);
}

static void add_event(struct perfetto_kernel *kernel, int64_t cpu, struct scanner in)
{
	struct recording *recording = kernel->recording;
	int64_t common[EVENT_FLAGS + 1] = { [EVENT_TIME] = NONE, [EVENT_FLAGS] = NONE };
	struct wire_field own = { 0 };

	for (struct wire_field field; wire_next(&in, &field);)
		if (field.has_body)
			own = field;
		else if (field.number <= EVENT_FLAGS)
			common[field.number] = (int64_t)field.value;

	const struct schema *schema =
		own.number < G_N_ELEMENTS(schemas) ? &schemas[own.number] : NULL;
	g_autofree char *printed =
		own.number == EVENT_GENERIC ? slice_dup(wire_text(own.body, 1)) : NULL;
	g_autofree char *generic = printed ? ftrace_event_name("", printed) : NULL;

	if (!generic && !(schema && schema->name)) {
		kernel->unknown++;
		return;
	}
	recording_begin(recording, generic ? generic : schema->name);
	recording_context(recording, "tid", common[EVENT_TID]);
	if (common[EVENT_FLAGS] != NONE)
		recording_context(recording, "common_flags", common[EVENT_FLAGS]);
	if (generic)
		add_generic_fields(recording, own.body);
	else
		add_fields(recording, schema->fields, own.body);
	if (own.number == EVENT_SWITCH)
		note_running(kernel, cpu, wire_int(own.body, SWITCH_NEXT_PID, 0));
	recording->unread += !recording_end(recording, common[EVENT_TIME], cpu);
}

static void add_name(struct recording *recording, const char *field, const GArray *names,
		     uint64_t index)
{
	recording_slice(recording, field,
			index < names->len ? g_array_index(names, struct slice, index)
					   : slice_of(""));
}

/* The compact form leaves out who was running, which is unknown until a CPU's first switch. */
static void add_compact_switches(struct perfetto_kernel *kernel, int64_t cpu, struct scanner *lists,
				 const GArray *names)
{
	struct recording *recording = kernel->recording;

	for (uint64_t ts = 0; scanner_left(&lists[SWITCH_TIMES]);) {
		int64_t previous = (int64_t)intmap_get(&kernel->running, (uint64_t)cpu) - 1;
		int64_t next = (int32_t)wire_varint(&lists[SWITCH_TIDS]);

		ts += wire_varint(&lists[SWITCH_TIMES]);
		recording_begin(recording, "sched_switch");
		if (previous >= 0 && previous != UINT32_MAX)
			recording_int(recording, "prev_pid", previous);
		recording_int(recording, "prev_state", (int64_t)wire_varint(&lists[SWITCH_STATES]));
		add_name(recording, "next_comm", names, wire_varint(&lists[SWITCH_NAMES]));
		recording_int(recording, "next_pid", next);
		recording_int(recording, "next_prio", (int32_t)wire_varint(&lists[SWITCH_PRIOS]));
		recording->unread += !recording_end(recording, (int64_t)ts, cpu);
		note_running(kernel, cpu, next);
	}
}

static void add_compact_wakings(struct recording *recording, int64_t cpu, struct scanner *lists,
				const GArray *names)
{
	for (uint64_t ts = 0; scanner_left(&lists[WAKING_TIMES]);) {
		ts += wire_varint(&lists[WAKING_TIMES]);
		recording_begin(recording, "sched_waking");
		if (scanner_left(&lists[WAKING_FLAGS]))
			recording_context(recording, "common_flags",
					  (int64_t)wire_varint(&lists[WAKING_FLAGS]));
		add_name(recording, "comm", names, wire_varint(&lists[WAKING_NAMES]));
		recording_int(recording, "pid", (int32_t)wire_varint(&lists[WAKING_TIDS]));
		recording_int(recording, "prio", (int32_t)wire_varint(&lists[WAKING_PRIOS]));
		recording_int(recording, "target_cpu", (int32_t)wire_varint(&lists[WAKING_CPUS]));
		recording->unread += !recording_end(recording, (int64_t)ts, cpu);
	}
}

static void add_compact(struct perfetto_kernel *kernel, int64_t cpu, struct scanner in)
{
	g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(struct slice));
	struct scanner lists[LISTS] = { 0 };

	for (struct wire_field field; wire_next(&in, &field);)
		if (field.number == NAMES)
			g_array_append_vals(names, (struct slice[]){ wire_slice(field.body) }, 1);
		else if (field.number < LISTS)
			lists[field.number] = field.body;
	add_compact_wakings(kernel->recording, cpu, lists, names);
	add_compact_switches(kernel, cpu, lists, names);
}

void perfetto_add_bundle(struct perfetto_kernel *kernel, struct scanner bundle)
{
	int64_t cpu = wire_int(bundle, BUNDLE_CPU, 0);

	kernel->recording->about.is_kernel = true;
	if (wire_int(bundle, BUNDLE_LOST, 0) && intmap_get(&kernel->running, (uint64_t)cpu)) {
		recording_lose(kernel->recording, cpu, NONE);
		note_running(kernel, cpu, NO_CPU);
	}
	for (struct wire_field field; wire_next(&bundle, &field);)
		if (field.number == BUNDLE_EVENT)
			add_event(kernel, cpu, field.body);
		else if (field.number == BUNDLE_COMPACT)
			add_compact(kernel, cpu, field.body);
	if (bundle.bad)
		recording_damage(kernel->recording, cpu);
}
