#include "ui/widgets/cell_cache.h"

/* Rows that have scrolled out of view are kept until there are this many. */
#define MAX_ROWS 400

/* A zoom reads every row anew, so two workers share the rows. */
#define HALVES 2

struct entry {
	uint64_t key;
	GArray *lanes;
	struct cell *cells;
	struct grid grid;
	unsigned generation, frame;
};

struct cells_job {
	struct job job;
	GPtrArray *entries;
	atomic_uint finished; /* entries before this one may be taken */
	guint taken;
};

struct cell_cache {
	GHashTable *entries;
	struct cells_job *jobs[HALVES];
	GPtrArray *wanted;
	struct grid grid;
	unsigned generation, frame;
};

static void entry_free(void *data)
{
	struct entry *entry = data;

	if (!entry)
		return;
	g_clear_pointer(&entry->lanes, g_array_unref);
	g_free(entry->cells);
	g_free(entry);
}

struct cell_cache *cell_cache_new(void)
{
	struct cell_cache *cache = g_new0(struct cell_cache, 1);

	cache->entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, entry_free);
	return cache;
}

static void drop_jobs(struct cell_cache *cache)
{
	for (size_t i = 0; i < HALVES; i++)
		job_drop(g_steal_pointer(&cache->jobs[i]));
}

void cell_cache_free(struct cell_cache *cache)
{
	drop_jobs(cache);
	g_hash_table_unref(cache->entries);
	g_free(cache);
}

static void run(struct job *job, struct store *store)
{
	struct cells_job *own = (struct cells_job *)job;

	for (guint i = 0; i < own->entries->len; i++) {
		struct entry *entry = own->entries->pdata[i];

		entry->cells = g_new(struct cell, (size_t)entry->grid.columns);
		cells_of_lanes(store, (const void *)entry->lanes->data, entry->lanes->len,
			       entry->grid, entry->cells, &job->progress);
		if (job->progress.cancelled)
			return;
		g_clear_pointer(&entry->lanes, g_array_unref);
		own->finished = i + 1;
	}
}

static void clear(struct job *job)
{
	g_ptr_array_unref(((struct cells_job *)job)->entries);
}

static void take_results(struct cell_cache *cache, size_t half)
{
	struct cells_job *job = cache->jobs[half];
	bool is_done = job_is_done(job);

	for (; job && job->taken < job->finished; job->taken++) {
		struct entry *entry = g_steal_pointer(&job->entries->pdata[job->taken]);

		g_hash_table_replace(cache->entries, &entry->key, entry);
	}
	if (is_done)
		job_drop(g_steal_pointer(&cache->jobs[half]));
}

void cell_cache_begin(struct cell_cache *cache, struct ui_state *ui, struct grid grid)
{
	for (size_t i = 0; i < HALVES; i++)
		take_results(cache, i);
	if (!grids_equal(grid, cache->grid))
		drop_jobs(cache);
	cache->grid = grid;
	cache->generation = ui->generation;
	cache->frame++;
	cache->wanted = g_ptr_array_new_with_free_func(entry_free);
}

GArray *cell_cache_ask(struct cell_cache *cache, uint64_t key)
{
	struct entry *entry = g_hash_table_lookup(cache->entries, &key);

	if (entry)
		entry->frame = cache->frame;
	if (cache->jobs[0] || cache->jobs[1] ||
	    (entry && grids_equal(entry->grid, cache->grid) &&
	     entry->generation == cache->generation))
		return NULL;
	entry = g_new0(struct entry, 1);
	*entry = (struct entry){ key, g_array_new(FALSE, FALSE, sizeof(int64_t)), NULL, cache->grid,
				 cache->generation };
	g_ptr_array_add(cache->wanted, entry);
	return entry->lanes;
}

static gboolean is_useless(void *key G_GNUC_UNUSED, void *value, void *data)
{
	const struct cell_cache *cache = data;
	const struct entry *entry = value;

	return entry->frame != cache->frame && (!grids_equal(entry->grid, cache->grid) ||
						g_hash_table_size(cache->entries) > MAX_ROWS);
}

/* Small rows go first, so that a row that sums many lanes does not keep the others waiting. */
static int smallest_first(const void *a, const void *b)
{
	return compare_ints((*(struct entry *const *)a)->lanes->len,
			    (*(struct entry *const *)b)->lanes->len);
}

void cell_cache_end(struct cell_cache *cache, struct ui_state *ui)
{
	g_autoptr(GPtrArray) wanted = g_steal_pointer(&cache->wanted);

	if (!wanted->len)
		return;
	g_hash_table_foreach_remove(cache->entries, is_useless, cache);
	g_ptr_array_sort(wanted, smallest_first);
	for (guint half = 0; half < MIN(HALVES, wanted->len); half++) {
		struct cells_job *job = cache->jobs[half] = g_new0(struct cells_job, 1);

		job->job = (struct job){ run, clear };
		job->entries = g_ptr_array_new_with_free_func(entry_free);
		for (guint i = half; i < wanted->len; i += HALVES)
			g_ptr_array_add(job->entries, g_steal_pointer(&wanted->pdata[i]));
		ui_submit(ui, half ? QUEUE_QUICK_2 : QUEUE_QUICK, &job->job);
	}
}

const struct cell *cell_cache_get(const struct cell_cache *cache, uint64_t key, int *count)
{
	const struct entry *entry = g_hash_table_lookup(cache->entries, &key);

	*count = entry ? entry->grid.columns : 0;
	return entry ? entry->cells : NULL;
}
