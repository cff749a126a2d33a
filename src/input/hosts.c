#include "input/hosts.h"

/* A clock's UUID is its boot's. Without one, the host's name is all there is to go by. */
static bool same_machine(const struct source *a, const struct source *b)
{
	if (a->clock_uuid && b->clock_uuid)
		return g_str_equal(a->clock_uuid, b->clock_uuid);
	return g_strcmp0(a->hostname, b->hostname) == 0;
}

static const char *name_of(const struct source *source)
{
	return source->hostname && *source->hostname ? source->hostname : "host";
}

static int by_name_then_kernel(const void *a, const void *b)
{
	const struct source *left = *(struct source *const *)a, *right = *(struct source *const *)b;
	int order = strcmp(name_of(left), name_of(right));

	order = order ? order : left->is_placed - right->is_placed;
	return order ? order : right->is_kernel - left->is_kernel;
}

static const struct host *add_host(struct sources *sources, GHashTable *uses, const char *name)
{
	guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name)) + 1;
	g_autofree char *numbered = g_strdup_printf("%s#%u", name, count);

	g_hash_table_insert(uses, (char *)name, GUINT_TO_POINTER(count));
	return sources_add_host(sources, count > 1 ? numbered : name);
}

/*
 * Gives a source its host's clock offset. Each trace measures that offset anew, and the results
 * differ by enough to reorder events.
 */
static void adopt_offset(struct intake *intake, struct source *source, int64_t offset)
{
	for (guint i = 0; i < intake->streams->len; i++) {
		struct stream *stream = intake->streams->pdata[i];

		if (stream->source == source && stream->clock_offset == source->clock_offset)
			stream->clock_offset = offset;
	}
	source->clock_offset = offset;
}

void hosts_assign(struct intake *intake)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);

	g_ptr_array_extend(sorted, intake->sources->list, NULL, NULL);
	g_ptr_array_sort(sorted, by_name_then_kernel);
	for (guint i = 0; i < sorted->len; i++) {
		struct source *source = sorted->pdata[i];

		if (!source->clock_offset && !source->is_placed)
			adopt_offset(intake, source, intake->boot_time);
		for (guint j = 0; j < i && !source->host; j++) {
			const struct source *earlier = sorted->pdata[j];

			if (!same_machine(source, earlier))
				continue;
			source->host = earlier->host;
			if (earlier->is_kernel && earlier->clock_uuid && source->clock_uuid &&
			    !source->is_placed)
				adopt_offset(intake, source, earlier->clock_offset);
		}
		if (!source->host)
			source->host = add_host(intake->sources, uses, name_of(source));
	}
}

void hosts_correct(struct intake *intake, const struct host_clock *clocks, size_t count)
{
	static const struct host_clock unchanged = { .accuracy = NONE };

	for (guint i = 0; clocks && i < intake->sources->hosts->len; i++)
		((struct host *)intake->sources->hosts->pdata[i])->clock =
			i < count ? &clocks[i] : &unchanged;
	for (guint i = 0; i < intake->streams->len; i++) {
		struct stream *stream = intake->streams->pdata[i];

		stream->correction = stream->source->host->clock;
	}
}
