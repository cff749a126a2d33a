#include "model/io/file_locks.h"

#include "model/io/files.h"
#include "model/sched/syscall.h"

/* flock(2)'s LOCK_UN, and fcntl(2)'s F_UNLCK. */
#define FLOCK_UNLOCK 8
#define TYPE_UNLOCK 2

/* F_SETLK and F_SETLKW, then their 64-bit and open-file forms. */
static const int64_t setting_commands[] = { 6, 7, 13, 14, 37, 38 };

struct holder {
	uint64_t key;
	int64_t tid;
	const struct file *file;
};

struct locking {
	int64_t entry; /* of the call that the rest is about */
	struct file_lock lock;
	bool unlocks;
};

enum {
	COMMAND,
	INODE = COMMAND,
	DEVICE,
	TYPE
};

static const struct field_spec call_fields[] = { [COMMAND] = { "cmd" }, { 0 } };
static const struct field_spec inode_fields[] = {
	[INODE] = { "i_ino ino" }, [DEVICE] = { "?s_dev" }, [TYPE] = { "?fl_type type" }, { 0 }
};

/* A table of struct holder by key, or NULL. */
static GHashTable **holders_of(const struct machine *machine)
{
	return machine_state(machine, &file_locks_tracker);
}

static struct locking *locking_of(const struct thread *thread)
{
	return thread_state(thread, &file_locks_tracker);
}

static bool is_locking(const struct thread *thread)
{
	return is_task(thread) && thread->call.kind == CALL_FILE_LOCK &&
	       locking_of(thread)->entry == thread->call.entry;
}

static void begin(const struct current_event *ev, bool unlocks)
{
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;

	if (use && use->file)
		*locking_of(ev->thread) = (struct locking){ ev->thread->call.entry,
							    { (uint64_t)use->name, use->name },
							    unlocks };
}

static void on_flock(const struct current_event *ev)
{
	begin(ev, get_int(ev, COMMAND, 0) & FLOCK_UNLOCK);
}

/* The call does not show whether it locks or unlocks, so without the kernel's event it locks. */
static void on_fcntl(const struct current_event *ev)
{
	for (size_t i = 0; i < G_N_ELEMENTS(setting_commands); i++)
		if (get_int(ev, COMMAND, 0) == setting_commands[i])
			begin(ev, false);
}

static void on_inode(const struct current_event *ev)
{
	if (!is_locking(ev->thread) || !ev->thread->in_call)
		return;

	struct locking *locking = locking_of(ev->thread);

	locking->lock.key =
		hash_step((uint64_t)get_int(ev, DEVICE, 0), (uint64_t)get_int(ev, INODE, 0));
	locking->unlocks |= get_int(ev, TYPE, 0) == TYPE_UNLOCK;
	if (!locking->lock.name)
		locking->lock.name =
			writer_printf(ev->model->writer, "inode %" PRId64, get_int(ev, INODE, 0));
}

static void release(struct model *model G_GNUC_UNUSED, struct file *file)
{
	GHashTable *holders = *holders_of(file->machine);
	const struct holder *holder =
		file->lock && holders ? g_hash_table_lookup(holders, &file->lock) : NULL;

	if (holder && holder->file == file)
		g_hash_table_remove(holders, &file->lock);
	file->lock = 0;
}

static void on_call_end(const struct current_event *ev)
{
	const struct file_use *use = is_locking(ev->thread) ? files_in_use(ev->thread) : NULL;
	GHashTable **holders = holders_of(ev->machine);

	if (!use || !use->file || syscall_just_ended(ev)->ret)
		return;

	const struct locking *locking = locking_of(ev->thread);

	release(ev->model, use->file);
	if (locking->unlocks || !locking->lock.key)
		return;

	struct holder *holder = g_new(struct holder, 1);

	*holder = (struct holder){ locking->lock.key, ev->thread->row.tid, use->file };
	if (!*holders)
		*holders = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
	g_hash_table_replace(*holders, &holder->key, holder);
	use->file->lock = holder->key;
}

struct file_lock file_lock_wanted(const struct thread *thread)
{
	return thread->in_call && is_locking(thread) ? locking_of(thread)->lock
						     : (struct file_lock){ 0 };
}

struct thread *file_lock_holder(const struct machine *machine, uint64_t key)
{
	const struct holder *holder =
		*holders_of(machine) ? g_hash_table_lookup(*holders_of(machine), &key) : NULL;

	return holder ? thread_find(machine, holder->tid) : NULL;
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_clear_pointer(holders_of(machine), g_hash_table_unref);
}

static const struct handler handlers[] = {
	{ "syscalls:sys_enter", call_fields, on_flock, "flock" },
	{ "syscalls:sys_enter", call_fields, on_fcntl, "fcntl fcntl64" },
	{ "syscalls:sys_exit", NULL, on_call_end, "flock fcntl fcntl64" },
	{ "filelock:flock_lock_inode", inode_fields, on_inode },
	{ "filelock:posix_lock_inode", inode_fields, on_inode },
	{ 0 },
};

struct tracker file_locks_tracker = {
	handlers,
	{ .machine = sizeof(GHashTable *), .thread = sizeof(struct locking) },
	.file_closes = release,
	.clear_machine = clear,
};
