#include "query/group.h"

#include "base/error.h"
#include "base/intmap.h"
#include "base/quantiles.h"
#include "query/summaries.h"

#include <math.h>

#define MAX_MEASURES 16

enum statistic {
	STAT_SUM,
	STAT_MEAN,
	STAT_P50,
	STAT_P99,
	STAT_MAX,
	STATISTICS
};

struct measured {
	const struct column *column;
	bool in_full;
	size_t slot;  /* of its sum in a group's row */
	size_t index; /* of its quantiles among a group's, if `in_full` */
};

struct grouper {
	struct store *store;
	const struct grouping *grouping;
	struct measured measures[MAX_MEASURES];
	size_t measure_count, full_count;
	struct rowset *result;
	struct intmap index; /* by parent and key: a row's index plus one */
	GArray *quantiles;
	GString *scratch;
	int64_t cells[MAX_MEASURES]; /* of the row in hand */
	size_t summed[MAX_MEASURES]; /* the place of each measure in a summary */
};

bool grouping_parse(const struct table *table, const char *text, struct grouping *grouping,
		    GError **error)
{
	g_auto(GStrv) names = g_strsplit_set(text, ", ", -1);

	grouping->key_count = 0;
	for (char **name = names; *name; name++) {
		if (!**name)
			continue;
		if (grouping->key_count == MAX_GROUP_KEYS)
			return fail(error, ERROR_USAGE, "cannot group by more than %d columns",
				    MAX_GROUP_KEYS);
		if (!(grouping->keys[grouping->key_count++] = table_column(table, *name, error)))
			return false;
	}
	return grouping->key_count || fail(error, ERROR_USAGE, "name a column to group by");
}

const struct column *table_lead(const struct table *table)
{
	for (const struct column *column = table->columns; column->name; column++)
		if (column->measure == MEASURE_SUM)
			return column;
	return NULL;
}

static size_t add_measure(struct grouper *grouper, const struct column *column, bool in_full,
			  size_t slot)
{
	if (grouper->measure_count == MAX_MEASURES)
		return slot;
	grouper->measures[grouper->measure_count++] =
		(struct measured){ column, in_full, slot, grouper->full_count };
	grouper->full_count += in_full;
	return slot + (in_full ? STATISTICS : 1);
}

/*
 * Chooses the measures and returns a row's width. The lead comes first, since it picks each group's
 * greatest member.
 */
static size_t choose_measures(struct grouper *grouper, const struct table *table)
{
	const struct grouping *grouping = grouper->grouping;
	size_t slot = ROW_WIDTH(group_row);

	if (grouping->lead)
		slot = add_measure(grouper, grouping->lead, true, slot);
	for (const struct column *column = table->columns; column->name; column++)
		if (column != grouping->lead &&
		    (grouping->is_pivot ? column->measure == MEASURE_SUM : column->measure))
			slot = add_measure(grouper, column, !grouping->is_pivot, slot);
	return slot;
}

static const char *share_title(const struct grouping *grouping)
{
	const struct column *lead = grouping->lead;
	g_autofree char *title =
		g_strconcat("% of ",
			    !lead                                                   ? "rows"
			    : lead->unit == UNIT_DURATION && lead->slot == SLOT_DUR ? "time"
										    : lead->name,
			    NULL);

	return g_intern_string(title);
}

static void add_statistic(struct rowset *result, const struct measured *measured,
			  enum statistic statistic)
{
	static const char *const suffixes[] = { "sum", "mean", "p50", "p99", "max" };
	static const enum rank ranks[] = { RANK_ESSENTIAL, RANK_ESSENTIAL, RANK_EXTRA, RANK_USEFUL,
					   RANK_ESSENTIAL };
	const struct column *source = measured->column;
	g_autofree char *name = g_strdup_printf("%s_%s", source->name, suffixes[statistic]);
	bool is_real = statistic == STAT_MEAN && source->unit != UNIT_DURATION &&
		       source->unit != UNIT_BYTES;
	struct column column = { name,
				 is_real ? CELL_REAL : CELL_INT,
				 source->unit,
				 measured->slot + statistic,
				 ranks[statistic],
				 source->help };

	if (measured->in_full) {
		column.title = statistic == STAT_SUM ? "total" : suffixes[statistic];
	} else {
		column.title = source->title ? source->title : source->name;
		column.rank = source->unit == UNIT_COUNT
				      ? RANK_ESSENTIAL
				      : MIN(MAX(source->rank, RANK_USEFUL), RANK_EXTRA);
	}
	rowset_add_column(result, column);
}

static void add_columns(const struct grouper *grouper)
{
	for (size_t i = 0; i < grouper->grouping->key_count; i++) {
		const struct column *key = grouper->grouping->keys[i];

		rowset_add_column(grouper->result,
				  (struct column){ key->name,
						   key->kind == CELL_TEXT ? CELL_POOLED : key->kind,
						   key->unit, SLOT(group_row, keys) + i,
						   RANK_ESSENTIAL, key->help, .labels = key->labels,
						   .pool = key->pool, .title = key->title });
	}
	rowset_add_column(grouper->result,
			  (struct column){ "count", CELL_INT, UNIT_COUNT, SLOT(group_row, count),
					   RANK_ESSENTIAL, "Rows in the group" });
	if (grouper->grouping->is_pivot)
		rowset_add_column(grouper->result,
				  (struct column){ "share", CELL_REAL, UNIT_PERCENT,
						   SLOT(group_row, share), RANK_USEFUL,
						   "Of the total",
						   .title = share_title(grouper->grouping) });
	for (size_t i = 0; i < grouper->measure_count; i++)
		for (enum statistic statistic = 0;
		     statistic < (grouper->measures[i].in_full ? STATISTICS : 1); statistic++)
			add_statistic(grouper->result, &grouper->measures[i], statistic);
}

static struct group_row *group_at(const struct grouper *grouper, int64_t index)
{
	return (struct group_row *)rowset_row(grouper->result, (size_t)index);
}

static int64_t add_group(struct grouper *grouper, int64_t parent, int64_t key,
			 const int64_t *member)
{
	int64_t *row = rowset_add_row(grouper->result);
	struct group_row *group = (struct group_row *)row;

	for (size_t i = SLOT(group_row, keys); i < grouper->result->table.width; i++)
		row[i] = NONE;
	if (parent != NONE) {
		group->depth = group_at(grouper, parent)->depth + 1;
		memcpy(group->keys, group_at(grouper, parent)->keys, sizeof group->keys);
	}
	group->parent = parent;
	group->keys[group->depth] = key;
	group->head = (struct head){ member[SLOT_TS], member[SLOT_DUR], member[SLOT_THREAD],
				     group->head.id };
	g_array_set_size(grouper->quantiles,
			 grouper->result->rows->len * (guint)grouper->full_count);
	return group->head.id;
}

static inline int64_t find_group(struct grouper *grouper, int64_t parent, int64_t key,
				 const int64_t *member)
{
	for (uint64_t hash = hash_step(hash_step(0, (uint64_t)parent), (uint64_t)key);; hash++) {
		int64_t index = (int64_t)intmap_get(&grouper->index, hash) - 1;

		if (index < 0) {
			index = add_group(grouper, parent, key, member);
			intmap_set(&grouper->index, hash, (uint64_t)index + 1);
		}
		const struct group_row *group = group_at(grouper, index);

		if (group->parent == parent && group->keys[group->depth] == key)
			return index;
	}
}

static inline struct quantiles *quantiles_of(const struct grouper *grouper, int64_t index,
					     const struct measured *measured)
{
	return &g_array_index(grouper->quantiles, struct quantiles,
			      (size_t)index * grouper->full_count + measured->index);
}

/* Call it before the member's `value` of the first measure, which may be NONE, is added. */
static inline void choose_head(const struct grouper *grouper, int64_t index, const int64_t *member,
			       int64_t value)
{
	int64_t *row = rowset_row(grouper->result, (size_t)index);

	if (!grouper->measure_count || !grouper->measures->in_full)
		return;

	const struct quantiles *so_far = quantiles_of(grouper, index, grouper->measures);

	if (outranks_member(value, member[SLOT_TS], so_far->count ? so_far->max : NONE,
			    row[SLOT_TS]))
		memcpy(row, member, SLOT_ID * sizeof *row);
}

static inline void add_member(struct grouper *grouper, int64_t index, const int64_t *member)
{
	int64_t *row = rowset_row(grouper->result, (size_t)index);

	row[SLOT(group_row, count)]++;
	choose_head(grouper, index, member, grouper->cells[0]);
	for (size_t i = 0; i < grouper->measure_count; i++) {
		const struct measured *measured = &grouper->measures[i];
		int64_t *sum = &row[measured->slot];

		if (grouper->cells[i] == NONE)
			continue;
		*sum = wrapping_add(*sum == NONE ? 0 : *sum, grouper->cells[i]);
		if (measured->in_full)
			quantiles_add(quantiles_of(grouper, index, measured), grouper->cells[i]);
	}
}

static void add_members(struct grouper *grouper, int64_t index, const struct summary_group *members)
{
	int64_t *row = rowset_row(grouper->result, (size_t)index);

	row[SLOT(group_row, count)] += members->count;
	choose_head(grouper, index, members->member,
		    get_known_dur(grouper->store, members->member, SLOT_DUR));
	for (size_t i = 0; i < grouper->measure_count; i++) {
		const struct measured *measured = &grouper->measures[i];
		struct scanner values = members->quantiles[grouper->summed[i]];
		int64_t *sum = &row[measured->slot];

		if (!quantiles_count(values))
			continue;
		*sum = wrapping_add(*sum == NONE ? 0 : *sum, members->sums[grouper->summed[i]]);
		if (measured->in_full)
			quantiles_merge(quantiles_of(grouper, index, measured), &values);
	}
}

static int64_t key_cell(struct grouper *grouper, const struct column *key, const int64_t *row)
{
	if (key->kind != CELL_TEXT)
		return column_cell(grouper->store, key, row);
	enum notation notation = grouper->grouping->is_pivot ? NOTATION_PLAIN : NOTATION_JSON;

	return rowset_pool(grouper->result,
			   column_value(grouper->store, key, row, notation, grouper->scratch));
}

static void add_row(struct grouper *grouper, const int64_t *row)
{
	const struct grouping *grouping = grouper->grouping;
	int64_t group = NONE;

	for (size_t i = 0; i < grouper->measure_count; i++)
		grouper->cells[i] = column_cell(grouper->store, grouper->measures[i].column, row);
	for (size_t i = 0; i < grouping->key_count; i++) {
		group = find_group(grouper, group, key_cell(grouper, grouping->keys[i], row), row);
		if (grouping->is_pivot || i + 1 == grouping->key_count)
			add_member(grouper, group, row);
	}
}

static void add_summary(void *data, const struct summary_group *members)
{
	struct grouper *grouper = data;
	const struct grouping *grouping = grouper->grouping;
	int64_t group = NONE;

	for (size_t i = 0; i < grouping->key_count; i++) {
		group = find_group(grouper, group,
				   column_cell(grouper->store, grouping->keys[i], members->member),
				   members->member);
		if (grouping->is_pivot || i + 1 == grouping->key_count)
			add_members(grouper, group, members);
	}
}

/* Whether the summary has all the keys and measures. If so, notes where the measures are. */
static bool fits_summary(struct grouper *grouper, const struct summary_kind *kind)
{
	if (!kind->columns[0] || grouper->measures->column->slot != SLOT_DUR)
		return false;
	for (size_t i = 0; i < grouper->grouping->key_count; i++)
		if (!summary_has_key(kind, grouper->grouping->keys[i]))
			return false;
	for (size_t i = 0; i < grouper->measure_count; i++) {
		grouper->summed[i] = summary_find_measure(kind, grouper->measures[i].column);
		if (grouper->summed[i] == kind->measure_count)
			return false;
	}
	return true;
}

/* Returns the stretches that need no scan, or NULL. */
static GByteArray *add_summaries(struct grouper *grouper, const struct query *query)
{
	const struct scan *scan = &query->scan;

	if (query->where || query->texts[0] || query->texts[1] || scan->threads ||
	    scan->match_count || scan->host != ANY_HOST || scan->min_dur != NONE ||
	    query->table->open != open_series || query->table->keeps || !grouper->measure_count)
		return NULL;
	for (enum summary_id kind = 0; kind < SUMMARY_KINDS; kind++)
		if (summary_kinds[kind].series == query->table->series &&
		    fits_summary(grouper, &summary_kinds[kind]))
			return summaries_visit(grouper->store, kind, scan, add_summary, grouper);
	return NULL;
}

static void put_statistics(int64_t *out, struct quantiles *quantiles, enum unit unit)
{
	if (quantiles->count) {
		double mean = (double)out[STAT_SUM] / (double)quantiles->count;

		out[STAT_MEAN] = unit == UNIT_DURATION || unit == UNIT_BYTES ? llround(mean)
									     : real_cell(mean);
		out[STAT_P50] = quantiles_at(quantiles, 50);
		out[STAT_P99] = quantiles_at(quantiles, 99);
		out[STAT_MAX] = quantiles->max;
	}
	quantiles_clear(quantiles);
}

static void finish(struct grouper *grouper)
{
	struct rowset *result = grouper->result;
	struct quantiles *quantiles = (void *)grouper->quantiles->data;
	guint kept = 0;

	for (guint i = 0; i < result->rows->len; i++) {
		int64_t *row = rowset_row(result, i);

		for (size_t j = 0; j < grouper->measure_count; j++)
			if (grouper->measures[j].in_full)
				put_statistics(row + grouper->measures[j].slot, quantiles++,
					       grouper->measures[j].column->unit);
		/*
		 * Outside a pivot, keep only the groups of the last key. Those above served only to
		 * find them.
		 */
		if (row[SLOT(group_row, count)])
			memmove(rowset_row(result, kept++), row, result->table.width * sizeof *row);
	}
	g_array_set_size(result->rows, kept);
}

static void add_shares(const struct grouper *grouper)
{
	size_t slot = grouper->grouping->lead ? grouper->measures[0].slot : SLOT(group_row, count);
	double total = 0;

	for (guint i = 0; i < grouper->result->rows->len; i++)
		if (!group_at(grouper, i)->depth && rowset_row(grouper->result, i)[slot] != NONE)
			total += (double)rowset_row(grouper->result, i)[slot];
	for (guint i = 0; i < grouper->result->rows->len; i++) {
		int64_t part = rowset_row(grouper->result, i)[slot];

		group_at(grouper, i)->share =
			part == NONE || total <= 0 ? NONE : real_cell(100 * (double)part / total);
	}
}

static uint64_t slots_needed(const struct grouper *grouper)
{
	uint64_t slots = slot_bit(SLOT_THREAD);

	for (size_t i = 0; i < grouper->grouping->key_count; i++)
		slots |= column_slots(grouper->grouping->keys[i]);
	for (size_t i = 0; i < grouper->measure_count; i++)
		slots |= column_slots(grouper->measures[i].column);
	return slots;
}

struct rowset *query_group(struct store *store, const struct query *query,
			   const struct grouping *grouping, GError **error)
{
	g_autoptr(GArray) quantiles = g_array_new(FALSE, TRUE, sizeof(struct quantiles));
	g_autoptr(GString) scratch = g_string_new(NULL);
	struct grouper grouper = { store, grouping, .quantiles = quantiles, .scratch = scratch };
	size_t width = choose_measures(&grouper, query->table);
	struct query own = *query;

	own.scan.ordered = false;
	own.scan.slots = slots_needed(&grouper);
	grouper.result = rowset_new(query->table->name, width, TABLE_TIMELESS | TABLE_THREADLESS);
	grouper.result->base = rowset_ref(rowset_of(query->table));
	add_columns(&grouper);

	g_autoptr(GByteArray) summarised = add_summaries(&grouper, &own);

	own.scan.summarised = summarised;

	struct cursor *cursor = query_open(store, &own, error);

	for (const int64_t *row; cursor && (row = cursor_next(cursor));)
		add_row(&grouper, row);
	finish(&grouper);
	add_shares(&grouper);
	intmap_clear(&grouper.index);
	if (!cursor || !cursor_close(cursor, error))
		g_clear_pointer(&grouper.result, rowset_unref);
	return grouper.result;
}
