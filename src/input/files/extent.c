#include "input/files/extent.h"

static int64_t end_of(const struct intake *intake, const struct source *source)
{
	int64_t end = NONE;

	for (guint i = 0; i < intake->streams->len; i++) {
		const struct stream *stream = intake->streams->pdata[i];

		if (stream->source == source && stream->channel)
			end = MAX(end, stream->expected_end);
	}
	return end;
}

void extent_end_conversions(struct intake *intake)
{
	for (guint i = 0; intake->sources->list->len > 1 && i < intake->streams->len; i++) {
		struct stream *stream = intake->streams->pdata[i];
		bool is_converted =
			stream->channel && g_strcmp0(stream->source->tracer, "perf") == 0;
		int64_t end = is_converted ? end_of(intake, stream->source) : NONE;

		if (end > 0)
			stream_ends(stream, end - 1, end);
	}
}
