/* Reads each folder's metadata, groups the folders into traces, and picks a reader for each. */
#include "input/ctf/trace.h"

#include "base/error.h"
#include "base/patterns.h"

/* One metadata file, which the streams need until the end. */
struct description {
	const struct trace_folder *folder;
	GString *text; /* NULL once nothing more needs it */
	char *uuid;    /* as the text has it, or NULL */
	size_t len;
	struct plan *plan;
	GError *error;
	bool is_cut;
	/* This one, or another whose metadata begins with this one's. */
	const struct description *fuller;
};

static void description_free(void *data)
{
	struct description *description = data;

	if (description->text)
		g_string_free(description->text, TRUE);
	g_free(description->uuid);
	plan_free(description->plan);
	g_clear_error(&description->error);
	g_free(description);
}

static void compile(struct description *description)
{
	struct metadata *metadata = metadata_parse(description->text, &description->error);

	description->plan = metadata ? plan_compile(metadata, &description->error) : NULL;
	if (description->plan)
		metadata_drop_declarations(metadata);
	if (description->plan && metadata->cut_short) {
		description->is_cut = true;
		g_string_truncate(description->text, metadata->whole_len);
	}
	g_prefix_error(&description->error, "%s: %s", description->folder->metadata,
		       description->is_cut ? "the file is cut short: " : "");
}

static void drop_text(struct description *description)
{
	if (description->text)
		g_string_free(g_steal_pointer(&description->text), TRUE);
}

static bool read_text(struct description *description)
{
	description->text = metadata_read(description->folder->metadata, &description->is_cut,
					  &description->error);
	return description->text != NULL;
}

/*
 * Rotated chunks share the plan of the longest metadata, since a session only ever appends to it.
 * `earlier` are the descriptions with the same UUID that have plans of their own.
 */
static void share_or_compile(GPtrArray *earlier, struct description *own)
{
	for (guint i = 0; own->uuid && i < earlier->len; i++) {
		const struct description *other = earlier->pdata[i];

		if (other->plan && other->plan->metadata->uuid &&
		    g_str_has_prefix(other->text->str, own->text->str)) {
			own->fuller = other;
			own->is_cut = own->is_cut && other->is_cut;
			drop_text(own);
			return;
		}
	}
	compile(own);
	g_ptr_array_add(earlier, own);
}

static int by_uuid_longest_first(const void *a, const void *b)
{
	const struct description *left = *(struct description *const *)a,
				 *right = *(struct description *const *)b;
	int order = g_strcmp0(left->uuid, right->uuid);

	return order ? order : compare_ints((int64_t)right->len, (int64_t)left->len);
}

static char *uuid_in(const GString *text)
{
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(compiled("(?s)(?:\\btrace\\s*\\{|^\\x1e)[^{}]*\\{?[^{}]*?uuid\"?\\s*[="
				      ":]\\s*[\"\\[]([^\"\\]]+)"),
			     text->str, 0, &match)
		       ? g_match_info_fetch(match, 1)
		       : NULL;
}

/* A session may have thousands of traces, so only the texts of one are in memory at a time. */
static void compile_all(const GPtrArray *all, bool keeps_texts, struct progress *progress)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_copy((GPtrArray *)all, NULL, NULL);
	g_autoptr(GPtrArray) earlier = g_ptr_array_new();

	g_ptr_array_sort(sorted, by_uuid_longest_first);
	for (guint i = 0; i < sorted->len; i++) {
		struct description *own = sorted->pdata[i];
		bool is_last =
			i + 1 == sorted->len || !own->uuid ||
			g_strcmp0(own->uuid,
				  ((const struct description *)sorted->pdata[i + 1])->uuid) != 0;

		if (!own->error && read_text(own))
			share_or_compile(earlier, own);
		progress_beat(progress);
		if (!is_last)
			continue;
		/* The other reader needs the texts of a trace that has any part without a plan. */
		bool is_needed = keeps_texts;

		for (guint j = 0; j < earlier->len; j++)
			is_needed |= !((const struct description *)earlier->pdata[j])->plan;
		for (guint j = 0; j < earlier->len && !is_needed; j++)
			drop_text(earlier->pdata[j]);
		g_ptr_array_set_size(earlier, 0);
	}
}

static GPtrArray *describe(const GPtrArray *folders, enum reader_choice reader,
			   struct intake *intake)
{
	GPtrArray *all = g_ptr_array_new();

	for (guint i = 0; i < folders->len; i++) {
		struct description *description = g_new0(struct description, 1);

		description->folder = folders->pdata[i];
		description->fuller = description;
		if (folders->len > 1 && read_text(description)) {
			description->uuid = uuid_in(description->text);
			description->len = description->text->len;
			drop_text(description);
		}
		intake_keep(intake, description, description_free);
		g_ptr_array_add(all, description);
		progress_beat(intake->progress);
	}
	compile_all(all, reader == READER_BABELTRACE, intake->progress);
	return all;
}

/* A key that is equal for all the folders of one trace. */
static char *trace_key(const struct description *description)
{
	const struct description *fuller = description->fuller;

	if (fuller->plan && fuller->plan->metadata->uuid)
		return g_strdup(fuller->plan->metadata->uuid);
	return g_strdup(fuller->uuid && error_is(fuller->error, ERROR_UNSUPPORTED)
				? fuller->uuid
				: description->folder->path);
}

/* An array of parts for each trace, in the order of their first folders. */
static GPtrArray *group(const GPtrArray *descriptions)
{
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *traces = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (guint i = 0; i < descriptions->len; i++) {
		const struct description *own = descriptions->pdata[i];
		struct trace_part part = { own->folder, own->fuller->text, own->fuller->plan,
					   own->fuller->error, own->is_cut };
		char *key = trace_key(own);
		GArray *parts = g_hash_table_lookup(by_key, key);

		if (!parts) {
			parts = g_array_new(FALSE, FALSE, sizeof part);
			g_ptr_array_add(traces, parts);
		}
		g_hash_table_insert(by_key, key, parts);
		g_array_append_val(parts, part);
	}
	return traces;
}

static char *environment_value(const void *metadata, const char *name)
{
	return g_strdup(
		g_hash_table_lookup(((const struct metadata *)metadata)->environment, name));
}

void ctf_describe(struct source *source, const struct metadata *metadata, struct sources *sources)
{
	const struct ctf_clock *clock =
		metadata->clocks->len ? &g_array_index(metadata->clocks, struct ctf_clock, 0)
				      : NULL;

	source_describe(source, environment_value, metadata);
	source->clock_uuid = clock ? g_strdup(clock->uuid) : NULL;
	if (clock && clock->frequency && !clock_offset(clock, &source->clock_offset))
		sources_warn(
			sources,
			"%s: the clock's offset overflows and was dropped, so times of day are "
			"wrong",
			source->path);
}

static bool open_trace(const GArray *parts, enum reader_choice reader, struct intake *intake,
		       GError **error)
{
	const struct trace_part *first = &g_array_index(parts, struct trace_part, 0);
	const GError *why_not = NULL;

	for (guint i = 0; i < parts->len && !why_not; i++)
		why_not = first[i].why_not;
	if (why_not && !error_is(why_not, ERROR_UNSUPPORTED))
		return fail(error, ERROR_FAILED, "%s", why_not->message);
	struct source *source = sources_add_source(intake->sources, first->folder->path);

	for (guint i = 0; i < parts->len; i++)
		for (guint j = 0; j < first[i].folder->files->len; j++)
			source->bytes +=
				((const struct trace_file *)first[i].folder->files->pdata[j])->size;
	source->uuid = first->plan ? g_strdup(first->plan->metadata->uuid) : NULL;
	if ((why_not || reader == READER_BABELTRACE ? babeltrace_open : direct_open)(parts, source,
										     intake, error))
		return true;
	g_ptr_array_remove_index(intake->sources->list, source->id);
	if (why_not)
		g_prefix_error(error, "%s; ", why_not->message);
	return false;
}

bool ctf_open(const GPtrArray *folders, enum reader_choice reader, struct intake *intake,
	      GError **error)
{
	g_autoptr(GPtrArray) descriptions = describe(folders, reader, intake);
	g_autoptr(GPtrArray) traces = group(descriptions);
	g_autoptr(GError) first_failure = NULL;

	for (guint i = 0; i < traces->len; i++) {
		g_autoptr(GError) failure = NULL;

		if (open_trace(traces->pdata[i], reader, intake, &failure))
			continue;
		sources_warn(intake->sources, "left out a trace: %s", failure->message);
		if (!first_failure)
			first_failure = g_steal_pointer(&failure);
	}
	if (intake->sources->list->len || !first_failure)
		return true;
	g_propagate_error(error, g_steal_pointer(&first_failure));
	return false;
}
