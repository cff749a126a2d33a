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

/* Threads whose pids are unknown may be in different processes, so each has its own, below 0. */
static void *heap_key(const struct moment *m)
{
	return process_key(m) ? process_key(m) : GINT_TO_POINTER(-(int32_t)thread_id(m->thread));
}

/* The machine has a table of these by process, and each holds struct block by address. */
static GHashTable *heap_of(const struct moment *m)
{
	struct machine *machine = m->machine;

	if (!machine->heaps)
		machine->heaps =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);

	GHashTable *heap = g_hash_table_lookup(machine->heaps, heap_key(m));

	if (!heap) {
		heap = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
		g_hash_table_insert(machine->heaps, heap_key(m), heap);
	}
	return heap;
}

/* The lane goes under the process's main thread, or under this one if that is not known. */
static struct counter *lane_for(const struct moment *m, const char *name)
{
	struct thread *thread = is_task(m->thread) ? m->thread : NULL;
	struct thread *leader =
		thread && thread->row.pid != NONE ? thread_find(m->machine, thread->row.pid) : NULL;

	thread = leader ? leader : thread;
	if (thread) {
		thread->row.flags |= THREAD_HEAP;
		thread->is_dirty = true;
	}
	return counter_for(m, COUNTER_MEMORY, name, NO_CPU, thread_id(thread));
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

static void release(const struct moment *m, int64_t address)
{
	GHashTable *heap = heap_of(m);

	/* One thread may free what another allocated. */
	if (address && !process_key(m) && !g_hash_table_contains(heap, &address))
		heap = g_hash_table_find(m->machine->heaps, holds_stray, &address);

	struct block *block = heap ? g_hash_table_lookup(heap, &address) : NULL;

	if (!block)
		return;

	write_block(m->model, m->machine, block, m->ts - block->record.head.ts);
	counter_sample(m, block->counter,
		       wrapping_sub(block->counter->now.value, block->record.bytes));
	g_hash_table_remove(heap, &address);
}

/* An address that is given out again was freed unseen, at a time that is not known. */
static void supersede(const struct moment *m, int64_t address)
{
	struct block *block = g_hash_table_lookup(heap_of(m), &address);

	if (!block)
		return;
	block->record.evidence = EVIDENCE_INFERRED;
	block->losses = m->machine->losses;
	write_block(m->model, m->machine, block, open_dur(m->ts - block->record.head.ts));
	g_hash_table_remove(heap_of(m), &address);
}

void heap_on_free(const struct moment *m)
{
	release(m, get_int(m, F_ADDRESS, 0));
}

void heap_on_allocate(const struct moment *m)
{
	int64_t address = get_int(m, F_ADDRESS, 0), ip = get_int(m, F_OWN_IP, 0);
	int64_t bytes =
		(int64_t)((uint64_t)get_int(m, F_SIZE, 0) * (uint64_t)get_int(m, F_NUMBER, 1));

	/* A realloc that fails keeps the old block. */
	if (address || !bytes)
		release(m, get_int(m, F_TABLE, 0));
	if (!address || bytes < 0 || get_int(m, F_RESULT, 0))
		return;
	supersede(m, address);

	struct block *block = g_new(struct block, 1);

	*block = (struct block){ { { m->ts, 0, thread_id(m->thread), 0 },
				   address,
				   bytes,
				   ip ? site_in_process(m, (uint64_t)ip, SITE_OF_RETURN)
				      : calls_innermost(m) },
				 lane_for(m, "heap"),
				 m->machine->losses };
	g_hash_table_insert(heap_of(m), &block->record.address, block);
	counter_sample(m, block->counter, wrapping_add(block->counter->now.value, bytes));
}

void heap_on_pages(const struct moment *m, int64_t bytes)
{
	if (!m->machine->heaps || !is_task(m->thread) || m->thread->row.pid == NONE ||
	    (m->cpu && m->cpu->depth) || !g_hash_table_contains(m->machine->heaps, process_key(m)))
		return;

	struct counter *counter = lane_for(m, "kernel_pages");

	counter_sample(m, counter, counter->now.value + bytes);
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

void heap_forget_process(struct model *model, const struct thread *thread, int64_t ts)
{
	const struct machine *machine = thread->machine;
	void *key = GINT_TO_POINTER((int32_t)thread->row.pid);
	GHashTable *heap = machine->heaps && thread->row.pid == thread->row.tid
				   ? g_hash_table_lookup(machine->heaps, key)
				   : NULL;

	if (!heap)
		return;
	write_leaks(model, machine, heap, ts);
	g_hash_table_remove(machine->heaps, key);
}

void heaps_finish(struct model *model, struct machine *machine, int64_t ts)
{
	g_autoptr(GList) heaps = machine->heaps ? g_hash_table_get_values(machine->heaps) : NULL;

	for (const GList *heap = heaps; heap; heap = heap->next)
		write_leaks(model, machine, heap->data, ts);
	g_clear_pointer(&machine->heaps, g_hash_table_unref);
}
