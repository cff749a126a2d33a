#include "analysis/path_summary.h"

#include "analysis/cause.h"
#include "base/intmap.h"
#include "query/column.h"
#include "store/lane_reader.h"

static uint64_t key_of(struct store *store, const struct path_row *row)
{
	const int64_t *slots = &row->head.ts;
	bool is_irq =
		row->state == PATH_INTERRUPTED || (row->state == PATH_PREEMPTED && row->object);
	const int64_t traits[] = {
		row->state,
		is_irq,
		row->late > 0,
		is_irq && g_str_equal(store_name_or(store, row->object, ""), HYPERVISOR),
		get_comm(store, slots, SLOT_THREAD),
		is_irq ? 0 : get_comm(store, slots, SLOT(path_row, culprit)),
		/* Timers and requests differ in size from one to the next. */
		row->state == PATH_NETWORK || row->state == PATH_BLOCKED ? row->object : 0,
		row->state > PATH_INTERRUPTED ? row->syscall : 0,
		cause_has(row->cause, TRAIT_EVERYDAY) ? 0 : row->cause,
	};

	return hash_bytes(0, traits, sizeof traits);
}

static void add(struct store *store, GArray *parts, struct intmap *places,
		const struct path_row *row)
{
	if (!row->head.dur)
		return;

	uint64_t key = key_of(store, row);

	if (!intmap_get(places, key)) {
		g_array_append_vals(parts, &(struct part){ key, *row, .from = row->head.ts }, 1);
		intmap_set(places, key, parts->len);
	}

	struct part *part = &g_array_index(parts, struct part, intmap_get(places, key) - 1);

	part->has_namesakes |= row->head.thread != part->longest.head.thread;
	part->has_culprit_namesakes |= row->culprit != part->longest.culprit;
	part->total += row->head.dur;
	part->count++;
	part->to = row->head.ts + row->head.dur;
	if (row->head.dur > part->longest.head.dur)
		part->longest = *row;
}

static int greatest_first(const void *a, const void *b)
{
	return compare_ints(((const struct part *)b)->total, ((const struct part *)a)->total);
}

GArray *path_parts(struct store *store, int64_t thread, int64_t from, int64_t to,
		   struct progress *progress)
{
	GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));
	struct path *path = path_open(store, thread, from, to);
	struct intmap places = { 0 };

	for (const struct path_row *row;
	     !progress_cancelled(progress) && (row = path_next(path));) {
		struct path_row early = *row, late = *row;

		late.head.dur = MAX(row->late, 0);
		early.head.dur -= late.head.dur;
		early.late = MIN(row->late, 0);
		late.head.ts += early.head.dur;
		add(store, parts, &places, &early);
		add(store, parts, &places, &late);
	}
	intmap_clear(&places);
	path_free(path);
	g_array_sort(parts, greatest_first);
	return parts;
}

int64_t part_culprit(const struct part *part, int64_t subject)
{
	const struct path_row *row = &part->longest;

	if (row->state == PATH_PREEMPTED && row->culprit && !row->object)
		return row->culprit;
	return row->head.thread == subject ? 0 : row->head.thread;
}

GArray *part_idle_cpus(struct store *store, const struct part *part)
{
	GArray *idle = g_array_new(FALSE, FALSE, sizeof(int64_t));
	const struct path_row *row = &part->longest;
	const struct cpu_row *cpu;

	if (row->state != PATH_PREEMPTED || !row->culprit)
		return idle;
	for (int64_t i = 0; (cpu = catalog_row(store->catalog, ROWS_CPUS, i)); i++) {
		if (cpu->id == row->cpu || cpu_host(cpu->id) != cpu_host(row->cpu))
			continue;

		struct lane_totals totals =
			lane_totals_over(store, lane_id(LANE_CPU, cpu->id), part->from, part->to);
		int64_t number = cpu_number(cpu->id);

		if (totals.time[STATE_IDLE] >= (part->to - part->from) / 4 * 3)
			g_array_append_val(idle, number);
	}
	return idle;
}
