#include "input/formats/perf/tasks.h"

#include "base/intmap.h"

#define MOST_MAPPINGS 4096

struct perf_tasks {
	struct intmap names;   /* by tid */
	GHashTable *spaces;    /* an array of struct perf_mapping by pid */
	GHashTable *build_ids; /* by path; both are interned */
};

struct perf_tasks *perf_tasks_new(void)
{
	return g_memdup2(
		&(struct perf_tasks){ .spaces = g_hash_table_new_full(
					      NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
				      .build_ids = g_hash_table_new(NULL, NULL) },
		sizeof(struct perf_tasks));
}

void perf_tasks_free(struct perf_tasks *tasks)
{
	intmap_clear(&tasks->names);
	g_hash_table_unref(tasks->spaces);
	g_hash_table_unref(tasks->build_ids);
	g_free(tasks);
}

static GArray *space_of(const struct perf_tasks *tasks, int64_t pid)
{
	return g_hash_table_lookup(tasks->spaces, GINT_TO_POINTER(pid));
}

void perf_tasks_rename(struct perf_tasks *tasks, int64_t tid, struct slice name)
{
	intmap_set(&tasks->names, (uint64_t)tid, (uintptr_t)slice_intern(name));
}

const char *perf_tasks_name(const struct perf_tasks *tasks, int64_t tid)
{
	return (const char *)(uintptr_t)intmap_get(&tasks->names, (uint64_t)tid);
}

void perf_tasks_retell(struct perf_tasks *tasks, int64_t pid)
{
	GArray *space = space_of(tasks, pid);

	for (guint i = 0; space && i < space->len; i++)
		g_array_index(space, struct perf_mapping, i).is_told = false;
}

void perf_tasks_fork(struct perf_tasks *tasks, int64_t parent_pid, int64_t parent_tid, int64_t pid,
		     int64_t tid)
{
	const char *name = perf_tasks_name(tasks, parent_tid);

	if (name)
		intmap_set(&tasks->names, (uint64_t)tid, (uintptr_t)name);
	if (pid == parent_pid || !space_of(tasks, parent_pid))
		return;
	g_hash_table_insert(tasks->spaces, GINT_TO_POINTER(pid),
			    g_array_copy(space_of(tasks, parent_pid)));
	perf_tasks_retell(tasks, pid);
}

void perf_tasks_map(struct perf_tasks *tasks, int64_t pid, struct perf_mapping mapping)
{
	if (!space_of(tasks, pid))
		g_hash_table_insert(tasks->spaces, GINT_TO_POINTER(pid),
				    g_array_new(FALSE, FALSE, sizeof mapping));
	if (space_of(tasks, pid)->len < MOST_MAPPINGS)
		g_array_append_val(space_of(tasks, pid), mapping);
}

void perf_tasks_unmap(struct perf_tasks *tasks, int64_t pid)
{
	g_hash_table_remove(tasks->spaces, GINT_TO_POINTER(pid));
}

void perf_tasks_add_build_id(struct perf_tasks *tasks, struct slice path, const char *build_id)
{
	g_hash_table_insert(tasks->build_ids, (void *)slice_intern(path), (void *)build_id);
}

void perf_tasks_tell(struct perf_tasks *tasks, int64_t pid, uint64_t address, GString *maps)
{
	GArray *space = space_of(tasks, pid);
	guint end = space ? space->len : 0;
	struct perf_mapping *all = space ? (void *)space->data : NULL;

	while (end && address - all[end - 1].start >= all[end - 1].size)
		end--;
	if (!end || all[end - 1].is_told)
		return;

	struct perf_mapping *mapping = &all[end - 1];
	const char *build_id = mapping->build_id
				       ? mapping->build_id
				       : g_hash_table_lookup(tasks->build_ids, mapping->path);

	mapping->is_told = true;
	g_string_append_printf(maps, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %s %s\n", mapping->start,
			       mapping->size, mapping->offset, build_id ? build_id : "-",
			       mapping->path);
}
