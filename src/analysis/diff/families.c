#include "analysis/diff/families.h"

#include "analysis/workload.h"

#define NAMED_ANCESTORS 32

struct matcher {
	struct families *families;
	GHashTable *known; /* a set of families */
	bool by_host;
};

static guint hash_family(const void *data)
{
	const struct family *family = data;

	return g_str_hash(family->name) * 31 + g_direct_hash(family->parent) + family->is_process;
}

static gboolean same_family(const void *a, const void *b)
{
	const struct family *one = a, *other = b;

	return one->parent == other->parent && one->is_process == other->is_process &&
	       g_str_equal(one->name, other->name);
}

static struct family *find_family(struct matcher *matcher, struct family wanted)
{
	struct family *family = g_hash_table_lookup(matcher->known, &wanted);

	if (family)
		return family;
	wanted.index = matcher->families->all->len;
	family = g_memdup2(&wanted, sizeof wanted);
	g_ptr_array_add(matcher->families->all, family);
	g_hash_table_add(matcher->known, family);
	return family;
}

static const struct family *root_of(struct matcher *matcher, struct store *store,
				    const struct thread_entry *thread)
{
	const struct host_row *host = catalog_row(store->catalog, ROWS_HOSTS, thread->host);

	if (!matcher->by_host || !host)
		return NULL;
	return find_family(matcher,
			   (struct family){ .name = store_string_or(store, host->name, "?") });
}

/* Gives a family to the thread and its ancestors. `line` is scratch. */
static void place(struct matcher *matcher, struct store *store, struct family **of,
		  const struct thread_entry *thread, GPtrArray *line)
{
	struct family *unknown = matcher->families->all->pdata[0];
	const struct thread_entry *above = thread;

	/* Threads are marked on the way up, so that a loop of parents from reused pids ends. */
	for (; above && !of[above->id]; above = thread_above(store->catalog, above)) {
		of[above->id] = unknown;
		g_ptr_array_add(line, (void *)above);
	}
	const struct family *parent =
		above && of[above->id] != unknown ? of[above->id] : root_of(matcher, store, thread);

	while (line->len) {
		const struct thread_entry *next = g_ptr_array_remove_index(line, line->len - 1);

		parent = of[next->id] = find_family(
			matcher,
			(struct family){ parent, store_string_or(store, next->name, "thread"),
					 leader_of(store->catalog, next) == next });
	}
}

int64_t run_life(const struct run *run, const struct thread_entry *thread)
{
	return MIN(thread_end(run->store->catalog, thread), run->scan.to) -
	       MAX(thread->ts, run->scan.from);
}

bool run_has(const struct run *run, const struct thread_entry *thread)
{
	return (run->scan.host == ANY_HOST || thread->host == run->scan.host) &&
	       thread->ts < run->scan.to &&
	       thread_end(run->store->catalog, thread) >= run->scan.from;
}

static void add_side(struct matcher *matcher, const struct run *run, enum side side)
{
	size_t count = catalog_count(run->store->catalog, ROWS_THREADS);
	struct family **of = g_new0(struct family *, count + 1);
	g_autoptr(GPtrArray) line = g_ptr_array_new();
	const struct thread_entry *thread;

	matcher->families->of[side] = of;
	matcher->families->thread_counts[side] = count;
	for (int64_t id = 1; (thread = catalog_thread(run->store->catalog, id)); id++) {
		place(matcher, run->store, of, thread, line);
		if (!run_has(run, thread))
			continue;
		struct family *family = of[thread->id];

		family->has_births |= (thread->flags & THREAD_FORKED) != 0;
		if (!family->count[side]++ ||
		    run_life(run, thread) > run_life(run, family->longest[side]))
			family->longest[side] = thread;
	}
}

/* A parent is listed before its children. */
static void mark_workload(struct families *families, const struct run runs[SIDES])
{
	const struct thread_entry **pair = families->workloads;

	for (enum side side = BEFORE; side < SIDES; side++) {
		pair[side] =
			catalog_thread(runs[side].store->catalog, workload_of(runs[side].store));
		if (!pair[side] || !(pair[side]->flags & THREAD_FORKED) ||
		    !run_has(&runs[side], pair[side]))
			return;
	}
	families->has_workload =
		families->of[BEFORE][pair[BEFORE]->id] == families->of[AFTER][pair[AFTER]->id];
	families->of[AFTER][pair[AFTER]->id]->is_workload = families->has_workload;
	for (guint i = 0; i < families->all->len; i++) {
		struct family *family = families->all->pdata[i];

		family->is_workload |= family->parent && family->parent->is_workload;
	}
}

struct families *families_new(const struct run runs[SIDES])
{
	g_autoptr(GHashTable) known = g_hash_table_new(hash_family, same_family);
	struct matcher matcher = { g_new0(struct families, 1), known };

	matcher.families->all = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(matcher.families->all,
			g_memdup2(&(struct family){ .name = "(unknown)" }, sizeof(struct family)));
	/*
	 * Host names matter only with several hosts. Two single machines match whatever they are
	 * called.
	 */
	for (enum side side = BEFORE; side < SIDES; side++)
		matcher.by_host |= catalog_count(runs[side].store->catalog, ROWS_HOSTS) > 1;
	for (enum side side = BEFORE; side < SIDES; side++)
		add_side(&matcher, &runs[side], side);
	mark_workload(matcher.families, runs);
	return matcher.families;
}

void families_free(struct families *families)
{
	g_free(families->of[BEFORE]);
	g_free(families->of[AFTER]);
	g_ptr_array_unref(families->all);
	g_free(families);
}

const struct family *family_of(const struct families *families, enum side side, int64_t thread)
{
	return thread > 0 && (uint64_t)thread <= families->thread_counts[side]
		       ? families->of[side][thread]
		       : families->all->pdata[0];
}

char *family_ancestry(const struct family *family)
{
	if (!family->parent)
		return NULL;
	GString *text = g_string_new(family->parent->name);
	const struct family *above = family->parent->parent;

	for (int named = 1; above && named < NAMED_ANCESTORS; named++, above = above->parent)
		g_string_prepend(g_string_prepend(text, " > "), above->name);
	return g_string_free(g_string_prepend(text, above ? "... > " : ""), FALSE);
}

/* Thread ids are given in order of appearance, so among forked threads they are in birth order. */
const struct thread_entry *families_match(const struct families *families,
					  const struct run runs[SIDES],
					  const struct thread_entry *before)
{
	const struct family *family = family_of(families, BEFORE, before->id);
	const struct thread_entry *thread, *match = NULL;
	int64_t elders = 0;

	for (int64_t id = 1; id < before->id; id++)
		elders += families->of[BEFORE][id] == family &&
			  run_has(&runs[BEFORE], catalog_thread(runs[BEFORE].store->catalog, id));
	for (int64_t id = 1;
	     elders >= 0 && (thread = catalog_thread(runs[AFTER].store->catalog, id)); id++)
		if (families->of[AFTER][id] == family && run_has(&runs[AFTER], thread)) {
			match = thread;
			elders--;
		}
	return match;
}
