#include "model/user/heap.h"

#include "model/counters.h"
#include "model/sites.h"
#include "model/threads.h"
#include "model/user/calls.h"

struct block {
	struct allocation_record record;
	struct counter *counter;
	int64_t losses;
};

enum {
	ADDRESS,
	SIZE,
	COUNT,
	OLD_ADDRESS,
	ERROR
};

/* For malloc, calloc, realloc and the aligned forms. */
static const struct field_spec allocate_fields[] = {
	[ADDRESS] = { "ptr out_ptr" }, [SIZE] = { "size" },     [COUNT] = { "?nmemb" },
	[OLD_ADDRESS] = { "?in_ptr" }, [ERROR] = { "?result" }, { 0 },
};
static const struct field_spec free_fields[] = { [ADDRESS] = { "ptr" }, { 0 } };

/* A table by heap_key(), or NULL. Each of its values is a table of struct block by address. */
static GHashTable **heaps_of(const struct machine *machine)
{
	return machine_state(machine, &heap_tracker);
}

/* Threads whose pids are unknown may be in different processes, so each has its own, below 0. */
static void *heap_key(const struct current_event *ev)
{
	return process_key(ev) ? process_key(ev) : GINT_TO_POINTER(-(int32_t)thread_id(ev->thread));
}

static GHashTable *heap_of(const struct current_event *ev)
{
	struct machine *machine = ev->machine;

	if (!*heaps_of(machine))
		*heaps_of(machine) =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);

	GHashTable *heap = g_hash_table_lookup(*heaps_of(machine), heap_key(ev));

	if (!heap) {
		heap = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
		g_hash_table_insert(*heaps_of(machine), heap_key(ev), heap);
	}
	return heap;
}

/* The lane goes under the process's main thread, or under this one if that is not known. */
static struct counter *lane_for(const struct current_event *ev, const char *name)
{
	struct thread *thread = is_task(ev->thread) ? ev->thread : NULL;
	struct thread *leader = thread && thread->row.pid != NONE
					? thread_find(ev->machine, thread->row.pid)
					: NULL;

	thread = leader ? leader : thread;
	if (thread) {
		thread->row.flags |= THREAD_HEAP;
		thread->is_dirty = true;
	}
	return counter_for(ev, COUNTER_MEMORY, name, NO_CPU, thread_id(thread));
}

static void write_block(struct model *model, const struct machine *machine, struct block *block,
			int64_t dur)
{
	block->record.head.dur = dur;
	block->record.evidence =
		block->losses == machine->losses ? block->record.evidence : EVIDENCE_UNKNOWN;
	writer_record(model->writer, SERIES_ALLOCATIONS, &block->record.head);
}

static gboolean holds_stray(void *key, void *heap, void *address)
{
	return GPOINTER_TO_INT(key) <= 0 && g_hash_table_contains(heap, address);
}

static void release(const struct current_event *ev, int64_t address)
{
	GHashTable *heap = heap_of(ev);

	/* One thread may free what another allocated. */
	if (address && !process_key(ev) && !g_hash_table_contains(heap, &address))
		heap = g_hash_table_find(*heaps_of(ev->machine), holds_stray, &address);

	struct block *block = heap ? g_hash_table_lookup(heap, &address) : NULL;

	if (!block)
		return;

	write_block(ev->model, ev->machine, block, ev->ts - block->record.head.ts);
	counter_sample(ev, block->counter,
		       wrapping_sub(block->counter->now.value, block->record.bytes));
	g_hash_table_remove(heap, &address);
}

/* An address that is given out again was freed unseen, at a time that is not known. */
static void supersede(const struct current_event *ev, int64_t address)
{
	struct block *block = g_hash_table_lookup(heap_of(ev), &address);

	if (!block)
		return;
	block->record.evidence = EVIDENCE_INFERRED;
	block->losses = ev->machine->losses;
	write_block(ev->model, ev->machine, block, open_dur(ev->ts - block->record.head.ts));
	g_hash_table_remove(heap_of(ev), &address);
}

static void on_free(const struct current_event *ev)
{
	release(ev, get_int(ev, ADDRESS, 0));
}

static void on_allocate(const struct current_event *ev)
{
	int64_t address = get_int(ev, ADDRESS, 0),
		ip = event_int(ev->event, ev->binding->contexts.ip, 0);
	int64_t bytes = (int64_t)((uint64_t)get_int(ev, SIZE, 0) * (uint64_t)get_int(ev, COUNT, 1));

	/* A realloc that fails keeps the old block. */
	if (address || !bytes)
		release(ev, get_int(ev, OLD_ADDRESS, 0));
	if (!address || bytes < 0 || get_int(ev, ERROR, 0))
		return;
	supersede(ev, address);

	struct block *block = g_new(struct block, 1);

	*block = (struct block){ { { ev->ts, 0, thread_id(ev->thread), 0 },
				   address,
				   bytes,
				   ip ? site_in_process(ev, (uint64_t)ip, SITE_OF_RETURN)
				      : calls_innermost(ev) },
				 lane_for(ev, "heap"),
				 ev->machine->losses };
	g_hash_table_insert(heap_of(ev), &block->record.address, block);
	counter_sample(ev, block->counter, wrapping_add(block->counter->now.value, bytes));
}

/* A change in the kernel's pages counts for the running process, if that has a heap. */
static void on_pages(const struct current_event *ev)
{
	int64_t bytes = page_event_bytes(ev);

	if (!*heaps_of(ev->machine) || !bytes || !acting_thread(ev) ||
	    ev->thread->row.pid == NONE ||
	    !g_hash_table_contains(*heaps_of(ev->machine), process_key(ev)))
		return;

	struct counter *counter = lane_for(ev, "kernel_pages");

	counter_sample(ev, counter, counter->now.value + bytes);
}

static int compare_blocks(const void *a, const void *b)
{
	const struct allocation_record *left = a, *right = b;

	return left->head.ts != right->head.ts ? compare_ints(left->head.ts, right->head.ts)
					       : compare_ints(left->address, right->address);
}

static void write_leaks(struct model *model, const struct machine *machine, GHashTable *heap,
			int64_t ts)
{
	g_autoptr(GList) blocks = g_list_sort(g_hash_table_get_values(heap), compare_blocks);

	for (const GList *link = blocks; link; link = link->next) {
		struct block *block = link->data;

		write_block(model, machine, block, open_dur(MAX(ts - block->record.head.ts, 0)));
		counter_set(model, block->counter, ts, 0);
	}
}

/* Writes what a process never freed, when it has gone or runs another program. */
static void on_life(struct model *model, struct thread *thread, enum life_event event, int64_t ts)
{
	const struct machine *machine = thread->machine;
	void *key = GINT_TO_POINTER((int32_t)thread->row.pid);
	GHashTable *heap = *heaps_of(machine) && thread->row.pid == thread->row.tid
				   ? g_hash_table_lookup(*heaps_of(machine), key)
				   : NULL;

	if (!heap || (event != LIFE_EXEC && event != LIFE_EXIT))
		return;
	write_leaks(model, machine, heap, ts);
	g_hash_table_remove(*heaps_of(machine), key);
}

static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	g_autoptr(GList) heaps =
		*heaps_of(machine) ? g_hash_table_get_values(*heaps_of(machine)) : NULL;

	for (const GList *heap = heaps; heap; heap = heap->next)
		write_leaks(model, machine, heap->data, ts);
	g_clear_pointer(heaps_of(machine), g_hash_table_unref);
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_clear_pointer(heaps_of(machine), g_hash_table_unref);
}

static const struct handler handlers[] = {
	{ "user:allocate", allocate_fields, on_allocate, .recorded = RECORDED_HEAP },
	{ "user:free", free_fields, on_free },
	{ "kmem:mm_page_alloc", page_alloc_fields, on_pages, .tag = 1 },
	{ "kmem:mm_page_free", page_free_fields, on_pages, .tag = -1 },
	{ 0 },
};

struct tracker heap_tracker = { handlers,
				{ .machine = sizeof(GHashTable *) },
				.life = on_life,
				.finish = finish,
				.clear_machine = clear };
