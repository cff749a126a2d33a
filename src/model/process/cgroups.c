#include "model/process/cgroups.h"

#include "dialect/containers.h"
#include "model/io/files.h"

#define MOUNT "/sys/fs/cgroup"
#define REMEMBERED 16

struct changes {
	struct cgroup_change ring[REMEMBERED];
	uint64_t count;
};

enum {
	PATH,
	TID,
	LEVEL = PATH,
	NAMESPACE = TID + 1,
	TIDS = PATH
};

static const struct field_spec attach_fields[] = {
	[PATH] = { "dst_path", AS_TEXT }, [TID] = { "pid" }, { 0 }
};
static const struct field_spec dump_fields[] = {
	[PATH] = { "path", AS_TEXT }, [TID] = { "tid" }, { 0 }
};
static const struct field_spec path_fields[] = { [PATH] = { "path memcg_path", AS_TEXT }, { 0 } };
static const struct field_spec namespace_fields[] = {
	[LEVEL] = { "ns_level" }, [TID] = { "tid" }, [NAMESPACE] = { "ns_inum" }, { 0 }
};
static const struct field_spec fork_fields[] = { [TIDS] = { "vtids", AS_INTS },
						 [TID] = { "child_pid", AS_TID },
						 [NAMESPACE] = { "child_ns_inum" },
						 { 0 } };

void cgroups_put(struct model *model, struct thread *thread, const char *cgroup)
{
	g_autofree char *container = container_of_cgroup(cgroup);

	thread->row.cgroup = writer_string(model->writer, cgroup);
	if (container)
		thread->row.container = writer_string(model->writer, container);
	thread->is_dirty = true;
}

/* The event names a process's main thread when the whole process moves. */
static void on_attach(const struct current_event *ev)
{
	g_autofree char *cgroup = slice_dup(get_text(ev, PATH));
	int64_t tid = get_int(ev, TID, 0);
	GHashTableIter each;

	if (tid <= 0)
		return;
	cgroups_put(ev->model, thread_get(ev->model, ev->machine, tid), cgroup);
	g_hash_table_iter_init(&each, ev->machine->threads);
	for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
		struct thread *thread = value;

		if (thread->row.pid == tid && !(thread->row.flags & THREAD_DEAD))
			cgroups_put(ev->model, thread, cgroup);
	}
}

/* A thread may lock another process's memory, as ps does, but it locks its own at a fault. */
static void on_memory_lock(const struct current_event *ev)
{
	struct thread *thread = acting_thread(ev);

	if (!thread || thread->row.cgroup || thread->in_call || is_kernel_thread(thread))
		return;

	g_autofree char *cgroup = slice_dup(get_text(ev, PATH));

	cgroups_put(ev->model, thread, cgroup);
}

/* Without a cgroup's name, a PID namespace is the only sign of a container. */
static void put_in_namespace(const struct current_event *ev, bool is_nested)
{
	struct thread *thread = thread_find(ev->machine, get_int(ev, TID, 0));

	if (thread && is_nested && !(thread->row.cgroup && thread->row.container)) {
		thread->row.container = writer_printf(ev->model->writer, "pid:[%" PRId64 "]",
						      get_int(ev, NAMESPACE, 0));
		thread->is_dirty = true;
	}
}

static void on_dump(const struct current_event *ev)
{
	put_in_namespace(ev, get_int(ev, LEVEL, 0) > 0);
}

static void on_dump_cgroup(const struct current_event *ev)
{
	struct thread *thread = thread_find(ev->machine, get_int(ev, TID, 0));
	g_autofree char *cgroup = slice_dup(get_text(ev, PATH));

	if (thread)
		cgroups_put(ev->model, thread, cgroup);
}

static void on_fork_event(const struct current_event *ev)
{
	put_in_namespace(ev, get_element(ev, TIDS, 1) != NONE);
}

static void add_change(const struct current_event *ev, enum cgroup_setting setting,
		       struct slice cgroup)
{
	struct changes *changes = machine_state(ev->machine, &cgroups_tracker);

	changes->ring[changes->count++ % REMEMBERED] =
		(struct cgroup_change){ ev->ts, setting, thread_id(ev->thread),
					slice_intern(cgroup) };
}

static void on_freeze(const struct current_event *ev)
{
	add_change(ev, CGROUP_FREEZE, get_text(ev, PATH));
}

/* Version 1 mounts each controller in a folder of its own, which is no part of a cgroup's path. */
static NEVER_INLINE void note_write(const struct current_event *ev, const char *path)
{
	const char *file = strrchr(path, '/');
	bool is_freeze = has_word("/cgroup.freeze /freezer.state", slice_of(file));

	if (starts_with_word(path, "/freezer/ /cpuset/"))
		path = strchr(path + 1, '/');
	if (is_freeze || g_str_equal(file, "/cpuset.cpus"))
		add_change(ev, is_freeze ? CGROUP_FREEZE : CGROUP_CPUSET,
			   (struct slice){ path, (size_t)(file - path) });
}

static void on_write(const struct current_event *ev)
{
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	const char *path = use && use->file ? use->file->path : NULL;

	if (path && starts_with(path, MOUNT "/"))
		note_write(ev, path + strlen(MOUNT));
}

const struct cgroup_change *cgroups_find_change(const struct machine *machine,
						enum cgroup_setting setting, int64_t from,
						int64_t to)
{
	const struct changes *changes = machine_state(machine, &cgroups_tracker);

	for (uint64_t age = 1; age <= MIN(changes->count, REMEMBERED); age++) {
		const struct cgroup_change *change =
			&changes->ring[(changes->count - age) % REMEMBERED];

		if (change->setting == setting && change->ts >= from && change->ts <= to)
			return change;
	}
	return NULL;
}

static void on_fork(struct model *model G_GNUC_UNUSED, struct thread *parent, struct thread *child)
{
	child->row.cgroup = parent->row.cgroup;
	child->row.container = parent->row.container;
}

static const struct handler handlers[] = {
	{ "cgroup:cgroup_attach_task", attach_fields, on_attach },
	{ "cgroup:cgroup_transfer_tasks", attach_fields, on_attach },
	{ "cgroup:cgroup_freeze", path_fields, on_freeze },
	{ "mmap_lock:mmap_lock_start_locking", path_fields, on_memory_lock },
	{ "state_dump:cgroup", dump_fields, on_dump_cgroup },
	{ "state_dump:pid_namespace", namespace_fields, on_dump },
	{ "sched:sched_process_fork", fork_fields, on_fork_event },
	{ "syscalls:sys_enter", NULL, on_write, "write" },
	{ 0 },
};

struct tracker cgroups_tracker = { handlers,
				   { .machine = sizeof(struct changes) },
				   .forks = on_fork };
