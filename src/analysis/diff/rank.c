#include "analysis/diff/rank.h"

#include <math.h>

/*
 * A thread that was there before both traces is mostly a daemon, which sleeps in some call for as
 * long as one records. At full weight, those sleeps would bury whatever the workload did.
 */
#define OLD_SLEEP_WEIGHT 0.01
/* Where both traces are about one workload, whatever else ran beside it is mostly noise. */
#define BYSTANDER_WEIGHT 0.05

static const struct {
	const char *name;
	bool has_count;
} aspects[ASPECTS] = {
	[ASPECT_PATH] = { "path" },
	[ASPECT_CPU] = { "cpu" },
	[ASPECT_SYSCALLS] = { "syscall", true },
	[ASPECT_CALLS] = { "function", true },
	[ASPECT_FILES] = { "file" },
	[ASPECT_DISK] = { "disk", true },
	[ASPECT_WAKEUPS] = { "latency" },
	[ASPECT_DELAYS] = { "latency" },
	[ASPECT_CAUSES] = { "cause" },
};

static const char *keep(const struct ledger *ledger, const char *text)
{
	return text ? g_string_chunk_insert_const(ledger->texts, text) : NULL;
}

static struct diff_row describe(const struct ledger *ledger, const struct tally *tally)
{
	const struct family *family = tally->family;
	g_autofree char *ancestry = family_ancestry(family);
	struct diff_row row = { aspects[tally->aspect].name,
				keep(ledger, family->name),
				tally->item,
				keep(ledger, family->parent ? family->parent->name : NULL),
				keep(ledger, ancestry),
				.ts = tally->sides[AFTER].thread ? tally->sides[AFTER].ts : NONE };

	for (enum side side = BEFORE; side < SIDES; side++) {
		const struct thread_entry *thread = catalog_thread(
			ledger->runs[side].store->catalog, tally->sides[side].thread);

		thread = thread ? thread : family->longest[side];
		/* A path may reach a thread on a host that is otherwise left out. */
		row.threads[side] = MAX(family->count[side], thread != NULL);
		row.tids[side] = thread ? thread->tid : NONE;
		if (side == AFTER && thread)
			row.thread = thread->id;
	}
	return row;
}

static void add_row(GArray *rows, struct diff_row row, enum unit unit, int64_t before,
		    int64_t after, double weight)
{
	row.unit = unit;
	row.values[BEFORE] = before;
	row.values[AFTER] = after;
	row.weight = llround(CLAMP(weight, 0, (double)FOREVER));
	if (before != after)
		g_array_append_val(rows, row);
}

static double distance(int64_t before, int64_t after)
{
	return fabs((double)after - (double)before);
}

static double awake(const struct sums *sums)
{
	return (double)sums->time - (double)sums->asleep;
}

static double time_weight(const struct tally *tally)
{
	const struct sums *before = &tally->sides[BEFORE], *after = &tally->sides[AFTER];
	double whole = distance(before->time, after->time);

	if (tally->family->has_births)
		return whole;
	return MIN(whole, fabs(awake(after) - awake(before)) +
				  OLD_SLEEP_WEIGHT * distance(before->asleep, after->asleep));
}

/*
 * Weighs a change in calls or bytes as time: the change multiplied by the mean time per call or
 * byte in both traces, without sleep.
 */
static double amount_weight(const struct tally *tally, int64_t before, int64_t after)
{
	return distance(before, after) / MAX((double)before + (double)after, 1) *
	       (awake(&tally->sides[BEFORE]) + awake(&tally->sides[AFTER]));
}

static bool is_time_known(const struct sums *sums)
{
	return sums->is_timed || !sums->count;
}

static void add_rows(GArray *rows, const struct ledger *ledger, const struct tally *tally)
{
	const struct sums *before = &tally->sides[BEFORE], *after = &tally->sides[AFTER];
	struct diff_row row = describe(ledger, tally);

	if (aspects[tally->aspect].has_count)
		add_row(rows, row, UNIT_COUNT, before->count, after->count,
			amount_weight(tally, before->count, after->count));
	add_row(rows, row, UNIT_BYTES, before->bytes, after->bytes,
		amount_weight(tally, before->bytes, after->bytes));
	if (!is_time_known(before) || !is_time_known(after))
		return;
	add_row(rows, row, UNIT_DURATION, before->time, after->time, time_weight(tally));
	if (tally->aspect != ASPECT_WAKEUPS || (before->count <= 1 && after->count <= 1))
		return;
	row.item = "worst wake-up";
	add_row(rows, row, UNIT_DURATION, before->worst, after->worst,
		distance(before->worst, after->worst));
}

/* Ties put times first, and are then broken by every name, so that the order is repeatable. */
static int compare_rows(const void *a, const void *b)
{
	const struct diff_row *one = a, *other = b;
	double size = distance(one->values[BEFORE], one->values[AFTER]),
	       other_size = distance(other->values[BEFORE], other->values[AFTER]);
	int order = compare_ints(other->weight, one->weight);

	order = order ? order : (other->unit == UNIT_DURATION) - (one->unit == UNIT_DURATION);
	order = order ? order : compare_ints(one->unit, other->unit);
	order = order ? order : (other_size > size) - (other_size < size);
	order = order ? order : strcmp(one->aspect, other->aspect);
	order = order ? order : strcmp(one->subject, other->subject);
	order = order ? order : strcmp(one->item, other->item);
	order = order ? order : g_strcmp0(one->ancestry, other->ancestry);
	return order ? order : compare_ints(one->thread, other->thread);
}

static bool is_bystander(const struct ledger *ledger, const struct tally *tally)
{
	return ledger->families->has_workload && !tally->family->is_workload &&
	       tally->aspect != ASPECT_PATH;
}

GArray *ledger_rank(const struct ledger *ledger)
{
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct diff_row));
	GHashTableIter each;
	void *tally;

	g_hash_table_iter_init(&each, ledger->tallies);
	while (g_hash_table_iter_next(&each, &tally, NULL)) {
		guint first = rows->len;

		add_rows(rows, ledger, tally);
		for (guint i = first; i < rows->len && is_bystander(ledger, tally); i++)
			g_array_index(rows, struct diff_row, i).weight =
				llround(BYSTANDER_WEIGHT *
					(double)g_array_index(rows, struct diff_row, i).weight);
	}
	g_array_sort(rows, compare_rows);
	return rows;
}
