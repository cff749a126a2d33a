#include "model/io/dirtiers.h"

#include "model/io/files.h"
#include "model/sched/syscall.h"
#include "model/top_user.h"

#define LEAST_DIRTIED (2 << 20)

struct dirtiers {
	struct top_user users;
	uint32_t name; /* of the top one */
};

enum {
	PAGES
};

static const struct field_spec balance_fields[] = { [PAGES] = { "dirtied" }, { 0 } };

static struct dirtiers *dirtiers_of(const struct machine *machine)
{
	return machine_state(machine, &dirtiers_tracker);
}

static void add(const struct current_event *ev, int64_t bytes)
{
	struct dirtiers *dirtiers = dirtiers_of(ev->machine);

	top_user_add(&dirtiers->users, thread_state(ev->thread, &dirtiers_tracker),
		     thread_id(ev->thread), bytes, ev->ts);
	if (dirtiers->users.thread == thread_id(ev->thread))
		dirtiers->name = (uint32_t)ev->thread->row.name;
}

static bool is_cached(const struct file *file)
{
	return file && file->type == FILE_PLAIN && !file->is_direct &&
	       !(file->path &&
		 starts_with_word(file->path, "/dev/null /dev/shm/ /run/ /proc/ /sys/"));
}

/* Small writes are left out: they are most of the calls, and little of the data. */
static void on_written(const struct current_event *ev)
{
	const struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	int64_t bytes = use ? syscall_just_ended(ev)->ret : 0;

	if (bytes >= PAGE_BYTES / 8 && (use->effect == DOES_COPY || is_cached(use->file)))
		add(ev, MIN(bytes, INT32_MAX));
}

static void on_balance(const struct current_event *ev)
{
	if (is_task(ev->thread))
		add(ev, CLAMP(get_int(ev, PAGES, 0), 0, INT32_MAX) * PAGE_BYTES);
}

uint32_t dirtiers_top(const struct machine *machine, int64_t ts)
{
	return top_user_at(&dirtiers_of(machine)->users, LEAST_DIRTIED, ts);
}

uint32_t dirtiers_top_name(const struct machine *machine)
{
	return dirtiers_of(machine)->name;
}

static const struct handler handlers[] = {
	{ "syscalls:sys_exit", NULL, on_written,
	  "write writev pwrite64 pwritev pwritev2 copy_file_range" },
	{ "writeback:balance_dirty_pages", balance_fields, on_balance },
	{ 0 },
};

struct tracker dirtiers_tracker = {
	handlers, { .machine = sizeof(struct dirtiers), .thread = sizeof(struct recent_amount) }
};
