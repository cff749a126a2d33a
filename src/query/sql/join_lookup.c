#include "query/sql/join_lookup.h"

/* A plan that is used this often is taken for the inner side of a join. */
#define LOOKUPS_BEFORE_INDEX 16

struct plan_use {
	int64_t count;
	struct join_index *index; /* or NULL */
};

/* What a plan asks for, as an index can answer it. */
struct lookup {
	struct join_keys keys;
	uint64_t key;
	struct scan times;
};

static void plan_use_free(void *use)
{
	join_index_free(((struct plan_use *)use)->index);
	g_free(use);
}

GHashTable *join_lookups_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, plan_use_free);
}

static struct value value_of(sqlite3_value *value)
{
	if (sqlite3_value_type(value) == SQLITE_TEXT)
		return (struct value){ VALUE_TEXT,
				       .text = (const char *)sqlite3_value_text(value) };
	return (struct value){ VALUE_INT, .integer = sqlite3_value_int64(value) };
}

/* False for a table's argument, or a value that SQLite would convert before comparing. */
static bool add_constraint(struct lookup *lookup, const struct shown_table *source,
			   const struct constraint *constraint)
{
	if (constraint->column >= source->column_count)
		return false;
	const struct column *column = &source->table->columns[constraint->column];

	if (!has_type_of(column, constraint->value))
		return false;
	if (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) {
		if (is_ts(source->table, column))
			narrow_times(&lookup->times, constraint->op,
				     sqlite3_value_int64(constraint->value));
	} else if (lookup->keys.count < MAX_JOIN_KEYS) {
		lookup->keys.columns[lookup->keys.count++] = column;
		lookup->key = join_key_step(lookup->key, value_of(constraint->value));
	}
	return true;
}

static bool has_null(const struct plan *plan)
{
	for (guint i = 0; i < plan->constraints->len; i++)
		if (sqlite3_value_type(plan_constraint(plan, i)->value) == SQLITE_NULL)
			return true;
	return false;
}

const struct join_index *join_look_up(GHashTable *lookups, const struct shown_table *source,
				      const struct plan *plan, struct join_range *range)
{
	if (!plan->constraints->len || source->table->flags & TABLE_RANKED)
		return NULL;

	struct plan_use *use = g_hash_table_lookup(lookups, plan->text);
	struct lookup lookup = { .times = { .ts_from = INT64_MIN, .ts_to = INT64_MAX } };

	if (!use) {
		use = g_new0(struct plan_use, 1);
		g_hash_table_insert(lookups, g_strdup(plan->text), use);
	}
	*range = (struct join_range){ 0 };
	if (has_null(plan))
		return use->index;
	for (guint i = 0; i < plan->constraints->len; i++)
		if (!add_constraint(&lookup, source, plan_constraint(plan, i)))
			return NULL;
	if (++use->count == LOOKUPS_BEFORE_INDEX) {
		struct scan scan = *source->scan;

		scan.slots |= plan->slots | slot_bit(SLOT_TS);
		use->index = join_index_new(source->store, source->table, &scan, &lookup.keys);
	}
	if (use->index)
		*range = join_index_find(use->index, lookup.key, lookup.times.ts_from,
					 lookup.times.ts_to);
	return use->index;
}
