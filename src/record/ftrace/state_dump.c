#include "record/ftrace/state_dump.h"

#include "dialect/state_dump.h"
#include "record/ftrace/proc.h"
#include "record/ftrace/proc_sockets.h"
#include "record/held_signals.h"

#include <stdio.h>
#include <unistd.h>

/* PF_KTHREAD */
#define KERNEL_THREAD_FLAG 0x00200000
#define MINOR_BITS 20
/* Linkers put a program that cannot be moved at or below this address. */
#define HIGHEST_FIXED_BASE 0x10000000

/* The places of fields in /proc/PID/stat, counted from the one after the name. */
enum {
	STAT_STATE,
	STAT_PPID,
	STAT_FLAGS = 6,
	STAT_START = 19
};

struct task {
	int tid, pid;
	int64_t ppid, born; /* on the trace's clock */
	enum dump_type type;
	enum dump_status status;
	char name[16];
};

static int64_t decimal(const char *text)
{
	return g_ascii_strtoll(text, NULL, 10);
}

static enum dump_status status_of(char state)
{
	if (state == 'Z' || state == 'X')
		return DUMP_ZOMBIE;
	return state == 'R' ? DUMP_WAIT_CPU : DUMP_WAIT;
}

/* /proc counts from the boot, with the time of any suspend, which the trace's clock leaves out. */
static int64_t birth_time(int64_t ticks)
{
	struct timespec boot;

	clock_gettime(CLOCK_BOOTTIME, &boot);
	return (ticks + 1) * (SECOND / sysconf(_SC_CLK_TCK)) + monotonic_now() -
	       (boot.tv_sec * SECOND + boot.tv_nsec);
}

static void add_task(GArray *tasks, int pid, int tid)
{
	g_autofree char *stat = proc_read("/proc/%d/task/%d/stat", pid, tid);
	char *name = strchr(stat, '('), *end = strrchr(stat, ')');
	g_auto(GStrv) fields = g_strsplit(name && end ? g_strchug(end + 1) : "", " ", -1);

	if (!name || !end || g_strv_length(fields) <= STAT_START)
		return;

	struct task task = { tid,
			     pid,
			     decimal(fields[STAT_PPID]),
			     birth_time(decimal(fields[STAT_START])),
			     decimal(fields[STAT_FLAGS]) & KERNEL_THREAD_FLAG ? DUMP_KERNEL_THREAD
									      : DUMP_USER_THREAD,
			     status_of(fields[STAT_STATE][0]) };

	*end = '\0';
	g_strlcpy(task.name, name + 1, sizeof task.name);
	g_array_append_val(tasks, task);
}

/* A line such as "NSpid:" has an id for each level of PID namespace. */
static int64_t innermost(const char *status, const char *key, int64_t *level)
{
	int64_t id = NONE;

	*level = -1;
	for (char *at = (char *)proc_value(status, key); *at == '\t'; ++*level)
		id = g_ascii_strtoll(at, &at, 10);
	return id;
}

static void dump_namespace(struct dump_writer *writer, const struct task *task, int64_t ts)
{
	g_autofree char *own = proc_read_link("/proc/self/ns/pid");
	g_autofree char *link = proc_read_link("/proc/%d/ns/pid", task->pid);

	if (!*link || g_str_equal(link, own))
		return;

	g_autofree char *status = proc_read("/proc/%d/task/%d/status", task->pid, task->tid);
	int64_t level, vtid = innermost(status, "\nNSpid:", &level);
	int64_t vpid = innermost(status, "\nNStgid:", &level);

	dump_add(writer, DUMP_PID_NAMESPACE, ts,
		 (int64_t[]){ task->tid, vtid, vpid, level, decimal(proc_value(link, "[")) }, NULL);
}

/* Version 1 has a line for each controller, and version 2 one that starts with "0::". */
static void dump_cgroup(struct dump_writer *writer, const struct task *task, int64_t ts)
{
	g_autofree char *text = proc_read("/proc/%d/task/%d/cgroup", task->pid, task->tid);
	const char *line = *proc_value(text, ":memory:") ? proc_value(text, ":memory:")
							 : proc_value(text, "0::");
	g_autofree char *path = g_strndup(line, strcspn(line, "\n"));

	if (*path)
		dump_add(writer, DUMP_CGROUP, ts, (int64_t[]){ task->tid },
			 (const char *[]){ path });
}

static bool is_user_process(const struct task *task)
{
	return task->tid == task->pid && task->type == DUMP_USER_THREAD;
}

static void dump_task(struct dump_writer *writer, const struct task *task, int64_t ts,
		      enum dump_status status)
{
	dump_add(writer, DUMP_PROCESS, ts,
		 (int64_t[]){ task->tid, task->pid, task->ppid, task->type, status },
		 (const char *[]){ task->name });
}

static void dump_identity(struct dump_writer *writer, const struct task *task, int64_t ts)
{
	if (task->type == DUMP_KERNEL_THREAD)
		return;
	dump_namespace(writer, task, ts);
	dump_cgroup(writer, task, ts);
}

/* What a thread is doing now says nothing of an earlier time, so there it has no status. */
static void dump_older_tasks(struct dump_writer *writer, const GArray *tasks, int64_t since)
{
	const struct task *all = (const void *)tasks->data;

	for (guint i = 0; i < tasks->len; i++)
		if (all[i].born < since)
			dump_task(writer, &all[i], since, 0);
	for (guint i = 0; i < tasks->len; i++)
		if (all[i].born < since)
			dump_identity(writer, &all[i], since);
}

static void dump_descriptor(struct dump_writer *writer, struct socket_tables *sockets, int pid,
			    int fd)
{
	g_autofree char *target = proc_read_link("/proc/%d/fd/%d", pid, fd);
	g_autofree char *info = proc_read("/proc/%d/fdinfo/%d", pid, fd);
	const struct open_socket *socket =
		g_str_has_prefix(target, "socket:[")
			? socket_tables_find(sockets, pid,
					     (uint64_t)decimal(proc_value(target, "[")))
			: NULL;

	if (socket)
		dump_add(writer, DUMP_SOCKET, monotonic_now(),
			 (int64_t[]){ pid, fd, socket->is_accepted },
			 (const char *[]){ socket->kind, socket->local, socket->peer });
	else if (*target)
		dump_add(writer, DUMP_FILE, monotonic_now(),
			 (int64_t[]){ pid, fd,
				      g_ascii_strtoll(proc_value(info, "flags:"), NULL, 8) },
			 (const char *[]){ target });
}

static void dump_descriptors(struct dump_writer *writer, struct socket_tables *sockets, int pid)
{
	g_autoptr(GArray) fds = proc_list("/proc/%d/fd", pid);

	for (guint i = 0; i < fds->len; i++)
		dump_descriptor(writer, sockets, pid, g_array_index(fds, int, i));
}

/* A binary reaches from the mapping of its first byte to the end of its code. */
static void dump_mappings(struct dump_writer *writer, int pid)
{
	g_autofree char *maps = proc_read("/proc/%d/maps", pid);
	g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
	const char *first_path = "";
	char range[40], rights[8], offset[24];
	int64_t base = 0;

	for (char **line = lines; *line; line++) {
		const char *path = strchr(*line, '/');

		if (!path || sscanf(*line, "%39s %7s %23s", range, rights, offset) != 3)
			continue;
		if (!offset[strspn(offset, "0")]) {
			base = g_ascii_strtoll(range, NULL, 16);
			first_path = path;
		}
		if (strchr(rights, 'x') && g_str_equal(path, first_path))
			dump_add(writer, DUMP_MAPPING, monotonic_now(),
				 (int64_t[]){ pid, base,
					      g_ascii_strtoll(proc_value(range, "-"), NULL, 16) -
						      base,
					      base > HIGHEST_FIXED_BASE },
				 (const char *[]){ path });
	}
}

static void dump_disks(struct dump_writer *writer, int64_t ts)
{
	g_autofree char *text = proc_read("/proc/diskstats");
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	char major[16], minor[16], name[64];

	for (char **line = lines; *line; line++)
		if (sscanf(*line, "%15s %15s %63s", major, minor, name) == 3)
			dump_add(writer, DUMP_BLOCK_DEVICE, ts,
				 (int64_t[]){ decimal(major) << MINOR_BITS | decimal(minor) },
				 (const char *[]){ name });
}

static GArray *list_tasks(void)
{
	GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct task));
	g_autoptr(GArray) pids = proc_list("/proc");

	for (guint i = 0; i < pids->len; i++) {
		int pid = g_array_index(pids, int, i);
		g_autoptr(GArray) tids = proc_list("/proc/%d/task", pid);

		for (guint j = 0; j < tids->len; j++)
			add_task(tasks, pid, g_array_index(tids, int, j));
	}
	return tasks;
}

void state_dump(struct dump_writer *writer, int64_t since)
{
	g_autoptr(GArray) tasks = list_tasks();
	const struct task *all = (const void *)tasks->data;
	struct socket_tables *sockets = socket_tables_new();

	dump_disks(writer, since == NONE ? monotonic_now() : since);
	dump_older_tasks(writer, tasks, since);
	for (guint i = 0; i < tasks->len; i++)
		dump_task(writer, &all[i], monotonic_now(), all[i].status);
	for (guint i = 0; i < tasks->len; i++)
		if (all[i].born >= since)
			dump_identity(writer, &all[i], monotonic_now());
	for (guint i = 0; i < tasks->len; i++)
		if (is_user_process(&all[i]) && all[i].pid != getpid() && all[i].pid != getppid())
			dump_descriptors(writer, sockets, all[i].pid);
	/* Reading the mappings is what can hang, so they come last, with the rest written. */
	dump_flush(writer);
	for (guint i = 0; i < tasks->len; i++)
		if (is_user_process(&all[i]))
			dump_mappings(writer, all[i].pid);
	dump_flush(writer);
	socket_tables_free(sockets);
}
