#include "ui/table/pivot.h"

#include "base/error.h"
#include "base/text.h"
#include "ui/core/actions.h"

/* A tree with more groups than this starts folded. */
#define MANY_GROUPS 48

enum {
	FOLDED = 1,
	UNFOLDED
};

struct pivot_job {
	struct job job;
	struct table_query query;
	struct rowset *groups;
	GArray *order;

	struct store *store;
	struct order by;
};

static const struct group_row *group_at(const struct rowset *groups, int64_t index)
{
	return (const struct group_row *)rowset_row(groups, (size_t)index);
}

/* Orders two groups as the tree does, by comparing those of their ancestors that are siblings. */
static int compare_groups(const void *a, const void *b, void *data)
{
	const struct pivot_job *job = data;
	const struct group_row *left = group_at(job->groups, *(const guint *)a),
			       *right = group_at(job->groups, *(const guint *)b);
	int deeper = compare_ints(left->depth, right->depth);

	while (left->depth > right->depth)
		left = group_at(job->groups, left->parent);
	while (right->depth > left->depth)
		right = group_at(job->groups, right->parent);
	if (left == right)
		return deeper;
	while (left->parent != right->parent) {
		left = group_at(job->groups, left->parent);
		right = group_at(job->groups, right->parent);
	}
	struct order by = job->by;

	/* All keys share one column on the screen, so sorting by it means each level's own key. */
	if (by.column == job->groups->table.columns)
		by.column += left->depth;
	return order_compare(job->store, by, &left->head.ts, &right->head.ts);
}

static void run(struct job *job, struct store *store)
{
	struct pivot_job *own = (struct pivot_job *)job;
	struct query query = table_query_borrow(&own->query, &job->progress);

	if (!own->groups &&
	    !(own->groups = query_group(store, &query, &own->query.grouping, &job->error)))
		return;
	own->store = store;
	own->by = table_query_order(&own->query, &own->groups->table);
	own->order = g_array_sized_new(FALSE, FALSE, sizeof(guint), own->groups->rows->len);
	for (guint i = 0; i < own->groups->rows->len; i++)
		g_array_append_val(own->order, i);
	g_array_sort_with_data(own->order, compare_groups, own);
}

static void clear(struct job *job)
{
	struct pivot_job *own = (struct pivot_job *)job;

	table_query_clear(&own->query);
	rowset_unref(own->groups);
	g_clear_pointer(&own->order, g_array_unref);
}

void pivot_load(struct pivot *pivot, struct ui_state *ui, const struct table_query *query,
		bool only_sort)
{
	struct rowset *groups = only_sort && !pivot->job ? rowset_ref(pivot->groups) : NULL;

	job_drop(pivot->job);
	g_clear_pointer(&pivot->error, g_free);
	pivot->job = g_new0(struct pivot_job, 1);
	*pivot->job = (struct pivot_job){ { run, clear }, table_query_copy(query), groups };
	pivot->current = only_sort ? 0 : pivot->current;
	ui_submit(ui, QUEUE_SLOW, &pivot->job->job);
}

static void drop_groups(struct pivot *pivot)
{
	g_clear_pointer(&pivot->groups, rowset_unref);
	g_clear_pointer(&pivot->order, g_array_unref);
	g_clear_pointer(&pivot->lines, g_array_unref);
}

void pivot_clear(struct pivot *pivot)
{
	job_drop(pivot->job);
	drop_groups(pivot);
	intmap_clear(&pivot->folds);
	g_free(pivot->error);
	*pivot = (struct pivot){ 0 };
}

static uint64_t fold_key(const struct group_row *group)
{
	return hash_bytes(0, group->keys, ((size_t)group->depth + 1) * sizeof group->keys[0]);
}

bool pivot_is_folded(const struct pivot *pivot, const struct group_row *group)
{
	uint64_t choice = intmap_get(&pivot->folds, fold_key(group));

	return !pivot_is_leaf(pivot, group) && (choice ? choice == FOLDED : pivot->is_folded);
}

/* Makes `wanted` the current line, if it is given. */
static void lay_out(struct pivot *pivot, const struct group_row *wanted)
{
	int64_t deepest = MAX_GROUP_KEYS;

	g_array_set_size(pivot->lines, 0);
	for (guint i = 0; i < pivot->order->len; i++) {
		guint index = g_array_index(pivot->order, guint, i);
		const struct group_row *group = group_at(pivot->groups, index);

		if (group->depth > deepest)
			continue;
		deepest = pivot_is_folded(pivot, group) ? group->depth : MAX_GROUP_KEYS;
		pivot->current = group == wanted ? (int)pivot->lines->len : pivot->current;
		g_array_append_val(pivot->lines, index);
	}
}

static void take(struct pivot *pivot, struct pivot_job *job)
{
	if (job->job.error) {
		pivot->error = g_strdup(error_is(job->job.error, ERROR_CANCELLED)
						? "Cancelled. Enter tries again."
						: job->job.error->message);
		drop_groups(pivot);
		return;
	}
	if (!pivot->groups)
		pivot->is_folded = job->order->len > MANY_GROUPS;
	drop_groups(pivot);
	pivot->groups = g_steal_pointer(&job->groups);
	pivot->order = g_steal_pointer(&job->order);
	pivot->lines = g_array_new(FALSE, FALSE, sizeof(guint));
	pivot->key_count = job->query.grouping.key_count;
	lay_out(pivot, NULL);
}

bool pivot_refresh(struct pivot *pivot, int page)
{
	bool has_results = job_is_done(pivot->job);

	if (has_results) {
		take(pivot, pivot->job);
		job_drop(g_steal_pointer(&pivot->job));
	}
	pivot->current = CLAMP(pivot->current, 0, MAX(pivot_count(pivot) - 1, 0));
	keep_in_view(&pivot->top, pivot->current, page, pivot_count(pivot));
	return has_results;
}

const struct group_row *pivot_line(const struct pivot *pivot, int index)
{
	return index >= 0 && index < pivot_count(pivot)
		       ? group_at(pivot->groups, g_array_index(pivot->lines, guint, index))
		       : NULL;
}

void pivot_toggle(struct pivot *pivot)
{
	const struct group_row *group = pivot_line(pivot, pivot->current);

	if (!group || (pivot_is_leaf(pivot, group) && group->parent == NONE))
		return;
	if (pivot_is_leaf(pivot, group))
		group = group_at(pivot->groups, group->parent);
	intmap_set(&pivot->folds, fold_key(group),
		   pivot_is_folded(pivot, group) ? UNFOLDED : FOLDED);
	lay_out(pivot, group);
}

void pivot_toggle_all(struct pivot *pivot)
{
	const struct group_row *group = pivot_line(pivot, pivot->current);

	if (!group)
		return;
	while (group->parent != NONE)
		group = group_at(pivot->groups, group->parent);
	pivot->is_folded = pivot->lines->len == pivot->order->len;
	intmap_clear(&pivot->folds);
	lay_out(pivot, group);
}

void key_text(struct store *store, const struct column *column, struct value value, int64_t member,
	      GString *out)
{
	const struct thread_entry *near = catalog_thread(store->catalog, member);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!value.type) {
		g_string_printf(text, "(no %s)", column->name);
	} else if (value.type == VALUE_INT && g_str_has_suffix(column->name, "thread")) {
		thread_describe(text, store, value.integer);
	} else if (value.type == VALUE_INT && column->unit == UNIT_NUMBER) {
		bool is_id = g_str_has_suffix(column->name, "tid") ||
			     g_str_has_suffix(column->name, "pid");
		const struct thread_entry *thread =
			is_id ? find_thread(store->catalog, near ? near->host : ANY_HOST,
					    value.integer, near ? near->ts : 0)
			      : NULL;

		g_string_printf(text, "%s %" PRId64,
				thread ? store_string_or(store, thread->name, column->name)
				       : column->name,
				value.integer);
	}
	value_format(out, text->len ? (struct value){ VALUE_TEXT, .text = text->str } : value,
		     column->unit);
}

void pivot_key_text(const struct pivot *pivot, struct store *store, const struct group_row *group,
		    size_t key, GString *out)
{
	const struct column *column = &pivot->groups->table.columns[key];

	key_text(store, column, column_value(store, column, &group->head.ts, NOTATION_PLAIN, NULL),
		 group->head.thread, out);
}

bool pivot_search(struct pivot *pivot, struct store *store, const char *text, int direction)
{
	const struct group_row *current = pivot_line(pivot, pivot->current);
	g_autoptr(GString) key = g_string_new(NULL);
	int count = current ? (int)pivot->order->len : 0, start = 0;

	while (count &&
	       group_at(pivot->groups, g_array_index(pivot->order, guint, start)) != current)
		start++;
	for (int i = 1; i <= count; i++) {
		const struct group_row *group =
			group_at(pivot->groups,
				 g_array_index(pivot->order, guint,
					       ((start + direction * i) % count + count) % count));

		pivot_key_text(pivot, store, group, (size_t)group->depth,
			       g_string_truncate(key, 0));
		if (!text_contains(key->str, text))
			continue;
		for (int64_t above = group->parent; above != NONE;
		     above = group_at(pivot->groups, above)->parent)
			intmap_set(&pivot->folds, fold_key(group_at(pivot->groups, above)),
				   UNFOLDED);
		lay_out(pivot, group);
		return true;
	}
	return false;
}
