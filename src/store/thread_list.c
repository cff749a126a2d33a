#include "store/thread_list.h"

#include "store/records.h"

/* After the times come these members, each as its difference from the one beside it. */
static const struct {
	size_t slot, base;
} packed_members[] = {
	{ SLOT(thread_row, ppid) },        { SLOT(thread_row, pid_evidence) },
	{ SLOT(thread_row, vtid) },        { SLOT(thread_row, vpid) },
	{ SLOT(thread_row, former_tid) },  { SLOT(thread_row, retid_ts) },
	{ SLOT(thread_row, prio) },        { SLOT(thread_row, outer_calls) },
	{ SLOT(thread_row, cgroup) },      { SLOT(thread_row, container) },
	{ SLOT(thread_row, exit_code) },   { SLOT(thread_row, exit_signal) },
	{ SLOT(thread_row, inner_calls) }, { SLOT(thread_row, exit_ts), SLOT(thread_row, end) },
};

static int64_t base_of(const int64_t *row, size_t member)
{
	return packed_members[member].base ? row[packed_members[member].base] : 0;
}

void thread_list_init(struct thread_list *list)
{
	*list = (struct thread_list){ g_array_new(FALSE, FALSE, sizeof(struct thread_entry)),
				      g_array_new(FALSE, FALSE, sizeof(struct tid_use)) };
}

void thread_list_clear(struct thread_list *list)
{
	g_array_unref(list->entries);
	g_array_unref(list->tids);
	bytes_clear(&list->packed);
}

static void pack(struct bytes *out, const struct thread_row *row)
{
	const int64_t *slots = (const int64_t *)row;

	for (size_t state = 0; state < STATE_COUNT; state++)
		bytes_varint(out, (uint64_t)row->time[state]);
	for (size_t i = 0; i < G_N_ELEMENTS(packed_members); i++)
		bytes_varint(out, to_code(wrapping_sub(slots[packed_members[i].slot],
						       base_of(slots, i))));
}

bool thread_list_add(struct thread_list *list, const struct thread_row *row)
{
	struct thread_entry entry = {
		.ts = row->ts,
		.end = row->end,
		.id = (int32_t)row->id,
		.tid = (int32_t)row->tid,
		.pid = row->pid == NONE ? NO_PID : (int32_t)row->pid,
		.parent = (int32_t)row->parent,
		.name = (uint32_t)row->name,
		.program = (uint32_t)row->program,
		.packed = (uint32_t)list->packed.len,
		.host = (uint16_t)row->host,
		.flags = (uint16_t)((row->flags & (ENTRY_HAS_FORMER_TID - 1)) |
				    (row->former_tid != NONE ? ENTRY_HAS_FORMER_TID : 0)),
	};

	if (row->id != list->entries->len + 1 || row->parent < 0 || row->parent >= row->id ||
	    !is_time(row->ts) || !is_time(row->end) || list->packed.len > UINT32_MAX)
		return false;
	pack(&list->packed, row);
	g_array_append_val(list->entries, entry);
	g_array_append_vals(list->tids, &(struct tid_use){ entry.tid, entry.id }, 1);
	if (row->former_tid != NONE)
		g_array_append_vals(list->tids,
				    &(struct tid_use){ (int32_t)row->former_tid, entry.id }, 1);
	return true;
}

static int compare_tids(const void *a, const void *b)
{
	return compare_ints(((const struct tid_use *)a)->tid, ((const struct tid_use *)b)->tid);
}

void thread_list_seal(struct thread_list *list)
{
	g_array_sort(list->tids, compare_tids);
}

const struct tid_use *thread_list_find(const struct thread_list *list, int64_t tid, size_t *count)
{
	const struct tid_use *uses = (const void *)list->tids->data;
	guint first = 0;

	for (guint high = list->tids->len; first < high;) {
		guint middle = (first + high) / 2;

		if (uses[middle].tid < tid)
			first = middle + 1;
		else
			high = middle;
	}
	for (*count = 0; first + *count < list->tids->len && uses[first + *count].tid == tid;)
		++*count;
	return *count ? uses + first : NULL;
}

static struct scanner scan_times(const struct thread_list *list, const struct thread_entry *entry,
				 int64_t time[STATE_COUNT])
{
	struct scanner in =
		scanner_over(list->packed.data + entry->packed, list->packed.len - entry->packed);

	for (size_t state = 0; state < STATE_COUNT; state++)
		time[state] = (int64_t)scan_varint(&in);
	return in;
}

void thread_list_times(const struct thread_list *list, const struct thread_entry *entry,
		       int64_t time[STATE_COUNT])
{
	scan_times(list, entry, time);
}

struct thread_row thread_list_row(const struct thread_list *list, const struct thread_entry *entry)
{
	struct thread_row row = {
		.id = entry->id,
		.host = entry->host,
		.tid = entry->tid,
		.pid = entry->pid == NO_PID ? NONE : entry->pid,
		.parent = entry->parent,
		.name = entry->name,
		.program = entry->program,
		.flags = entry->flags & (ENTRY_HAS_FORMER_TID - 1),
		.ts = entry->ts,
		.end = entry->end,
	};
	int64_t *slots = (int64_t *)&row;
	struct scanner in = scan_times(list, entry, row.time);

	for (size_t i = 0; i < G_N_ELEMENTS(packed_members); i++)
		slots[packed_members[i].slot] =
			wrapping_add(from_code(scan_varint(&in)), base_of(slots, i));
	return row;
}
