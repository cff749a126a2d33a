#include "model/process/kernel_log.h"

#include "dialect/console.h"

/* The kernel keeps this much of a thread's name. */
#define NAME_LENGTH 15

struct kernel_log {
	struct kernel_report report;
	GHashTable *detached; /* the threads that only the log names, by "tid name"; or NULL */
};

enum {
	TEXT
};

static const struct field_spec fields[] = { [TEXT] = { "msg", AS_TEXT }, { 0 } };

static struct kernel_log *log_of(const struct machine *machine)
{
	return machine_state(machine, &kernel_log_tracker);
}

const struct kernel_report *kernel_log_report(const struct current_event *ev)
{
	return &log_of(ev->machine)->report;
}

/* A log may reach back before the trace, to when the tid was another thread's. */
struct thread *kernel_log_subject(const struct current_event *ev)
{
	struct kernel_log *log = log_of(ev->machine);
	const char *name = log->report.name;

	if (log->report.tid <= 0 || !name)
		return NULL;

	struct thread *thread = thread_find_any(ev->machine, log->report.tid);

	if (thread && !thread->row.name)
		thread_name(ev->model, thread, slice_of(name));
	if (thread && strncmp(thread->comm, name, NAME_LENGTH) == 0)
		return thread;
	if (!log->detached)
		log->detached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	g_autofree char *key = g_strdup_printf("%" PRId64 " %s", log->report.tid, name);

	thread = g_hash_table_lookup(log->detached, key);
	if (!thread) {
		thread = thread_new_detached(ev->model, ev->machine, log->report.tid);
		thread_name(ev->model, thread, slice_of(name));
		g_hash_table_insert(log->detached, g_steal_pointer(&key), thread);
	}
	return thread;
}

static void add_episode(const struct current_event *ev, enum episode_kind kind, struct slice text)
{
	const struct kernel_report *report = kernel_log_report(ev);
	int64_t from = MAX(ev->ts - MAX(report->dur, 0), 0);
	struct episode_record record = {
		{ from, ev->ts - from, thread_id(kernel_log_subject(ev)), 0 },
		.value = writer_slice(ev->model->writer, text),
		.kind = kind,
		.prio = NONE,
		.cpu = (uint64_t)report->cpu < MAX_CPUS
			       ? cpu_id(ev->machine->host->id, (int32_t)report->cpu)
			       : NO_CPU,
		.peer = ev->machine->host->id,
		.object = writer_string(ev->model->writer, report->object),
	};

	writer_record(ev->model->writer, SERIES_EPISODES, &record.head);
}

static void on_message(const struct current_event *ev)
{
	static const enum episode_kind episodes[] = {
		[REPORT_HUNG_TASK] = EPISODE_HUNG_TASK, [REPORT_LOCKUP] = EPISODE_LOCKUP,
		[REPORT_RCU_STALL] = EPISODE_RCU_STALL, [REPORT_OOPS] = EPISODE_OOPS,
		[REPORT_IO_ERROR] = EPISODE_IO_ERROR,
	};
	struct kernel_report *report = &log_of(ev->machine)->report;
	const char *level;
	struct slice text = console_message(without_kernel_tag(get_text(ev, TEXT)), &level);

	/* LTTng records each piece of a line as a message, and a cgroup's path is such a piece. */
	if (report->kind == REPORT_OOM_CGROUP && !report->object && text.len &&
	    text.text[0] == '/') {
		report->object = slice_dup(text);
		return;
	}
	kernel_report_read(report, text);
	if (report->kind >= REPORT_HUNG_TASK)
		add_episode(ev, episodes[report->kind], text);
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	kernel_report_clear(&log_of(machine)->report);
	g_clear_pointer(&log_of(machine)->detached, g_hash_table_unref);
}

static const struct handler handlers[] = {
	{ "printk:console", fields, on_message },
	{ "ttop:message", fields, on_message },
	{ 0 },
};

struct tracker kernel_log_tracker = { handlers,
				      { .machine = sizeof(struct kernel_log) },
				      .clear_machine = clear };
