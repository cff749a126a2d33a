#include "input/files/survey.h"

static const char *const printk_names[] = { "printk_console", "printk:console", "console", NULL };

static void printk_clear(void *printk)
{
	g_free(((struct printk *)printk)->text);
}

struct landmark *landmark_new(const struct source *source)
{
	struct landmark *landmark = g_new(struct landmark, 1);

	*landmark = (struct landmark){ g_strdup(source->path),
				       g_strdup(source->hostname),
				       g_strdup(source->clock_uuid),
				       g_strdup(source->kernel),
				       g_strdup(source->machine),
				       source->is_kernel,
				       source->clock_offset,
				       INT64_MAX,
				       g_array_new(FALSE, FALSE, sizeof(struct printk)) };
	g_array_set_clear_func(landmark->printks, printk_clear);
	return landmark;
}

void landmark_free(void *data)
{
	struct landmark *landmark = data;

	g_free(landmark->path);
	g_free(landmark->hostname);
	g_free(landmark->clock_uuid);
	g_free(landmark->kernel);
	g_free(landmark->machine);
	g_array_unref(landmark->printks);
	g_free(landmark);
}

void landmark_note(struct landmark *landmark, const struct event *event)
{
	if (!g_strv_contains(printk_names, event->class->name))
		return;
	const struct field *field = event_class_field(event->class, "msg");

	if (!field || !field_is_text(field))
		return;
	struct slice slice = event_text(event, field);
	g_autofree char *whole = g_strndup(slice.text, slice.len);
	/* Old kernels pass the console's own line, with its level and time. */
	g_autoptr(GMatchInfo) match = match_line("^(?:<\\d>)?(?:\\[ *\\d+\\.\\d+\\] )?(.*)", whole);

	if (match)
		g_array_append_vals(
			landmark->printks,
			&(struct printk){ event->ts, g_strstrip(g_match_info_fetch(match, 1)) }, 1);
}

static bool records_printks(const struct channel *channel)
{
	for (const char *const *name = printk_names; channel && *name; name++)
		if (g_hash_table_contains(channel->declared, *name))
			return true;
	return false;
}

static void survey_stream(struct stream *stream, struct landmark **landmark, bool wants_printks)
{
	struct event event;

	if (!stream->next(stream, &event))
		return;
	if (!*landmark)
		*landmark = landmark_new(stream->source);
	(*landmark)->first = MIN((*landmark)->first, event.ts);
	if (!wants_printks || !records_printks(stream->channel))
		return;
	do {
		landmark_note(*landmark, &event);
		progress_beat(stream->intake->progress);
	} while (stream->next(stream, &event));
}

GPtrArray *survey(const GPtrArray *folders, const struct input_options *options, bool wants_printks)
{
	GPtrArray *landmarks = g_ptr_array_new_with_free_func(landmark_free);
	g_autofree char *scratch = g_build_filename(options->scratch, "survey-XXXXXX", NULL);

	if (g_mkdir_with_parents(options->scratch, 0700) != 0 || !g_mkdtemp(scratch))
		return landmarks;
	g_autofree char *inner = g_build_filename(scratch, "views", NULL);
	struct intake intake = intake_new(options->progress, inner);

	/* Ignore errors here. They are reported when the trace is opened for indexing. */
	ctf_open(folders, options->reader, &intake, NULL);
	g_autofree struct landmark **by_source =
		g_new0(struct landmark *, intake.sources->list->len + 1);

	for (guint i = 0; i < intake.streams->len; i++) {
		struct stream *stream = intake.streams->pdata[i];

		survey_stream(stream, &by_source[stream->source->id], wants_printks);
	}
	for (guint i = 0; i < intake.sources->list->len; i++)
		if (by_source[i])
			g_ptr_array_add(landmarks, by_source[i]);
	intake_clear(&intake);
	return landmarks;
}
