#include "model/process/memory.h"

#include "model/top_user.h"

#define LEAST_GROWTH (1 << 20)
/* A larger mapping reserves addresses, and says nothing of how much is used. */
#define LARGEST_MAPPING (INT64_C(256) << 20)
/* These are the same on all the usual architectures. */
#define PROT_WRITE_FLAG 0x2
#define MAP_ANONYMOUS_FLAG 0x20

struct growers {
	struct top_user users;
	int64_t tid; /* of the top one */
};

/* Only a process's main thread has this. */
struct process_memory {
	struct recent_amount growth;
	int64_t short_until;
};

enum {
	LENGTH,
	PROTECTION,
	FLAGS
};

static const struct field_spec map_fields[] = {
	[LENGTH] = { "len" }, [PROTECTION] = { "prot" }, [FLAGS] = { "flags" }, { 0 }
};
static const struct field_spec unmap_fields[] = { [LENGTH] = { "len" }, { 0 } };

static struct process_memory *memory_of(const struct thread *thread)
{
	return thread_state(thread_leader(thread), &memory_tracker);
}

static void grow(const struct current_event *ev, int64_t bytes)
{
	struct growers *growers = machine_state(ev->machine, &memory_tracker);
	const struct thread *leader = is_task(ev->thread) ? thread_leader(ev->thread) : NULL;

	if (!leader)
		return;
	top_user_add(&growers->users, &memory_of(leader)->growth, thread_id(leader), bytes, ev->ts);
	if (growers->users.thread == thread_id(leader))
		growers->tid = leader->row.tid;
}

static void on_fault(const struct current_event *ev)
{
	grow(ev, PAGE_BYTES);
}

/* One fault may bring in a huge page, so mappings count too. */
static void on_map(const struct current_event *ev)
{
	if (get_int(ev, PROTECTION, 0) & PROT_WRITE_FLAG &&
	    get_int(ev, FLAGS, 0) & MAP_ANONYMOUS_FLAG &&
	    (uint64_t)get_int(ev, LENGTH, 0) <= LARGEST_MAPPING)
		grow(ev, get_int(ev, LENGTH, 0));
}

/* It takes back both the mapping and its faults. */
static void on_unmap(const struct current_event *ev)
{
	grow(ev, -2 * CLAMP(get_int(ev, LENGTH, 0), 0, LARGEST_MAPPING));
}

struct thread *memory_top_grower(const struct machine *machine, int64_t ts)
{
	const struct growers *growers = machine_state(machine, &memory_tracker);
	struct thread *thread = thread_find_any(machine, growers->tid);

	return thread && thread_id(thread) == top_user_at(&growers->users, LEAST_GROWTH, ts)
		       ? thread
		       : NULL;
}

void memory_note_reclaim(const struct thread *thread, int64_t ts)
{
	memory_of(thread)->short_until = ts + SECOND;
}

bool memory_is_short_for(const struct thread *thread, int64_t ts)
{
	return ts < memory_of(thread)->short_until;
}

static const struct handler handlers[] = {
	{ "exceptions:page_fault_user", NULL, on_fault },
	{ "exceptions:page_fault_kernel", NULL, on_fault },
	{ "syscalls:sys_enter", map_fields, on_map, "mmap mmap2 mmap_pgoff" },
	{ "syscalls:sys_enter", unmap_fields, on_unmap, "munmap" },
	{ 0 },
};

struct tracker memory_tracker = {
	handlers, { .machine = sizeof(struct growers), .thread = sizeof(struct process_memory) }
};
