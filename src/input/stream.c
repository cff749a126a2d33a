#include "input/stream.h"

#include "base/text.h"

static void stream_free(void *data)
{
	struct stream *stream = data;

	for (guint i = 0; stream->gaps && i < stream->gaps->len; i++)
		g_free(g_array_index(stream->gaps, struct gap, i).detail);
	g_clear_pointer(&stream->gaps, g_array_unref);
	stream->free(stream);
}

struct intake intake_new(struct progress *progress, const char *scratch)
{
	return (struct intake){
		.sources = sources_new(),
		.progress = progress,
		.scratch = scratch,
		.streams = g_ptr_array_new_with_free_func(stream_free),
		.keepsakes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
	};
}

void intake_clear(struct intake *intake)
{
	g_ptr_array_unref(intake->streams);
	g_ptr_array_unref(intake->keepsakes);
	sources_free(intake->sources);
}

void intake_add(struct intake *intake, struct stream *stream, struct source *source)
{
	stream->intake = intake;
	stream->source = source;
	g_ptr_array_add(intake->streams, stream);
}

void intake_keep(struct intake *intake, void *data, GDestroyNotify free)
{
	g_ptr_array_add(intake->keepsakes, g_bytes_new_with_free_func("", 1, free, data));
}

/*
 * Whether `later` continues `stream`. A kernel trace must declare as many events as before, since
 * those decide how its events are interpreted.
 */
static bool goes_on_in(const struct stream *stream, const struct stream *later)
{
	return stream->can_extend && stream->can_extend == later->can_extend &&
	       stream->cpu == later->cpu && stream->channel->id == later->channel->id &&
	       g_strcmp0(stream->source->uuid, later->source->uuid) == 0 &&
	       (!stream->source->is_kernel ||
		g_hash_table_size(stream->channel->declared) ==
			g_hash_table_size(later->channel->declared)) &&
	       stream->can_extend(stream, later);
}

bool intake_extend(struct intake *intake, struct intake *later)
{
	GPtrArray *keepsakes = intake->keepsakes;

	if (intake->streams->len != later->streams->len)
		return false;
	for (guint i = 0; i < intake->streams->len; i++)
		if (!goes_on_in(intake->streams->pdata[i], later->streams->pdata[i]))
			return false;
	for (guint i = 0; i < intake->streams->len; i++) {
		struct stream *stream = intake->streams->pdata[i];

		stream->extend(stream, later->streams->pdata[i]);
	}
	intake->keepsakes = later->keepsakes;
	later->keepsakes = keepsakes;
	return true;
}

struct gap *stream_gap(struct stream *stream, enum gap_kind kind, int64_t from, int64_t to,
		       const char *format, ...)
{
	struct gap gap = {
		kind, stream->channel, stream->cpu, from, MAX(from, to), NONE, NONE, NULL, false
	};
	va_list args;

	va_start(args, format);
	gap.detail = g_strdup_vprintf(format, args);
	va_end(args);
	if (!stream->gaps)
		stream->gaps = g_array_new(FALSE, FALSE, sizeof gap);
	g_array_append_val(stream->gaps, gap);
	return &g_array_index(stream->gaps, struct gap, stream->gaps->len - 1);
}

/*
 * Whether a stream's end means that recording stopped. Userspace streams end with their programs.
 */
static bool records_throughout(const struct stream *stream)
{
	return stream->cpu != NO_CPU && stream->source->is_kernel;
}

void stream_begins(struct stream *stream, int64_t ts)
{
	if (records_throughout(stream))
		stream_gap(stream, GAP_UNRECORDED, SINCE_EVER, ts,
			   "before this CPU's first packet");
}

void stream_ends(struct stream *stream, int64_t last, int64_t packet_end)
{
	/*
	 * A converter ends a packet at its last event, so such an end does not show that recording
	 * stopped.
	 */
	if (records_throughout(stream) && packet_end > last)
		stream_gap(stream, GAP_UNRECORDED, packet_end, FOR_EVER,
			   "after this CPU's last packet");
}

void stream_lost_events(struct stream *stream, int64_t count, int64_t last, int64_t packet_begin,
			int64_t packet_end)
{
	/*
	 * A full buffer drops events until its packet can close, so the loss follows the last
	 * event.
	 */
	int64_t from = packet_end > last ? last : packet_begin;

	stream_gap(stream, GAP_LOST, from, MAX(last, packet_end),
		   "the tracer's buffer was full; try a larger --subbuf-size or --num-subbuf")
		->events = count;
}

void stream_lost_packets(struct stream *stream, int64_t count, int64_t from, int64_t to)
{
	stream_gap(stream, GAP_LOST, from, to, "%" PRId64 " packet%s missing", count,
		   count == 1 ? " is" : "s are")
		->packets = count;
}

static char *first_of(char *(*get)(const void *, const char *), const void *trace, const char *name,
		      const char *other)
{
	char *value = get(trace, name);

	return value ? value : get(trace, other);
}

void source_describe(struct source *source, char *(*get)(const void *trace, const char *name),
		     const void *trace)
{
	static const char *const version[] = { "tracer_major", "tracer_minor",
					       "tracer_patchlevel" };
	g_autofree char *domain = get(trace, "domain");

	source->is_kernel = g_strcmp0(domain, "kernel") == 0;
	source->hostname = first_of(get, trace, "hostname", "host");
	source->kernel = first_of(get, trace, "kernel_release", "release");
	source->machine = get(trace, "machine");
	source->tracer = get(trace, "tracer_name");
	for (size_t i = 0; source->tracer && i < G_N_ELEMENTS(version); i++) {
		g_autofree char *part = get(trace, version[i]);

		if (!part)
			break;
		g_autofree char *so_far = source->tracer;

		source->tracer = g_strconcat(so_far, i ? "." : " ", part, NULL);
	}
}
