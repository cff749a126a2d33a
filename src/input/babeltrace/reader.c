/* The reference reader: any CTF that libbabeltrace2 can read, as ttop's streams. */
#ifdef HAVE_BABELTRACE2

#include "base/error.h"
#include "input/babeltrace/graph.h"
#include "input/babeltrace/pack.h"
#include "input/babeltrace/view.h"

/* What the streams of one trace share. */
struct shared {
	struct graph *graph;
	GHashTable *channels, *classes; /* by the library's objects, since ids repeat */
	bool described;
};

struct pulled {
	struct stream stream;
	struct shared *shared;
	size_t port;
	struct bytes data;
	const bt_clock_class *clock;
	int64_t last, packet_begin, packet_end;
	int64_t discarded; /* by the end of the current packet; NONE if the count is unknown */
	bool begun;
};

static char *environment_value(const void *trace, const char *name)
{
	const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);

	if (value && bt_value_is_signed_integer(value))
		return g_strdup_printf("%" PRId64, bt_value_integer_signed_get(value));
	return value && bt_value_is_string(value) ? g_strdup(bt_value_string_get(value)) : NULL;
}

static char *clock_uuid(const struct pulled *pulled)
{
	if (graph_is_newer(pulled->shared->graph)) {
		const char *(*get_uid)(const bt_clock_class *) =
			(const char *(*)(const bt_clock_class *))newer_function(
				"bt_clock_class_get_uid");

		return get_uid ? g_strdup(get_uid(pulled->clock)) : NULL;
	}
	bt_uuid uuid = bt_clock_class_get_uuid(pulled->clock);

	return uuid ? uuid_text(uuid) : NULL;
}

static struct channel *channel_for(struct pulled *pulled, const bt_stream_class *class)
{
	struct channel *channel = g_hash_table_lookup(pulled->shared->channels, class);

	if (channel)
		return channel;
	channel = sources_add_channel(pulled->stream.intake->sources, pulled->stream.source);
	for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(class); i++) {
		const char *name = bt_event_class_get_name(
			bt_stream_class_borrow_event_class_by_index_const(class, i));

		if (name)
			g_hash_table_add(channel->declared, g_strdup(name));
	}
	g_hash_table_insert(pulled->shared->channels, (void *)class, channel);
	return channel;
}

static void begin_stream(struct pulled *pulled, const bt_stream *stream)
{
	const bt_stream_class *class = bt_stream_borrow_class_const(stream);
	struct source *source = pulled->stream.source;

	pulled->stream.channel = channel_for(pulled, class);
	pulled->clock = bt_stream_class_borrow_default_clock_class_const(class);
	if (pulled->clock &&
	    bt_clock_class_cycles_to_ns_from_origin(pulled->clock, 0, &pulled->stream.clock_offset))
		bt_current_thread_clear_error();
	if (pulled->shared->described)
		return;
	pulled->shared->described = true;
	source_describe(source, environment_value, bt_stream_borrow_trace_const(stream));
	source->clock_uuid = pulled->clock ? clock_uuid(pulled) : NULL;
	source->clock_offset = pulled->stream.clock_offset;
}

static int64_t to_ns(const struct pulled *pulled, const bt_clock_snapshot *snapshot)
{
	return cycles_to_ns(bt_clock_class_get_frequency(pulled->clock),
			    bt_clock_snapshot_get_value(snapshot));
}

static int32_t packet_cpu(const bt_packet *packet)
{
	const bt_field *context = bt_packet_borrow_context_field_const(packet);
	const bt_field *cpu =
		context ? bt_field_structure_borrow_member_field_by_name_const(context, "cpu_id")
			: NULL;

	if (!cpu ||
	    !bt_field_class_type_is(bt_field_get_class_type(cpu),
				    BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER) ||
	    bt_field_integer_unsigned_get_value(cpu) >= MAX_CPUS)
		return NO_CPU;
	return (int32_t)bt_field_integer_unsigned_get_value(cpu);
}

static const bt_stream_class *class_of(const bt_packet *packet)
{
	return bt_stream_borrow_class_const(bt_packet_borrow_stream_const(packet));
}

static void begin_packet(struct pulled *pulled, const bt_message *message)
{
	const bt_packet *packet = bt_message_packet_beginning_borrow_packet_const(message);
	struct stream *stream = &pulled->stream;

	if (bt_stream_class_packets_have_beginning_default_clock_snapshot(class_of(packet)))
		pulled->last =
			MAX(pulled->last,
			    to_ns(pulled,
				  bt_message_packet_beginning_borrow_default_clock_snapshot_const(
					  message)));
	pulled->packet_begin = pulled->last;
	if (pulled->begun)
		return;
	pulled->begun = true;
	stream->cpu = packet_cpu(packet);
	if (stream->cpu != NO_CPU)
		g_array_append_val(stream->channel->cpus, stream->cpu);
	stream_begins(stream, pulled->last);
}

static void end_packet(struct pulled *pulled, const bt_message *message)
{
	if (bt_stream_class_packets_have_end_default_clock_snapshot(
		    class_of(bt_message_packet_end_borrow_packet_const(message))))
		pulled->packet_end = to_ns(
			pulled, bt_message_packet_end_borrow_default_clock_snapshot_const(message));
	if (pulled->discarded)
		stream_lost_events(&pulled->stream, pulled->discarded, pulled->last,
				   pulled->packet_begin, pulled->packet_end);
	pulled->discarded = 0;
}

static void lose_packets(struct pulled *pulled, const bt_message *message)
{
	const bt_stream_class *class = bt_stream_borrow_class_const(
		bt_message_discarded_packets_borrow_stream_const(message));
	int64_t from = MAX(pulled->last, pulled->packet_end), to = from;
	uint64_t count;

	if (bt_stream_class_discarded_packets_have_default_clock_snapshots(class))
		to = to_ns(pulled,
			   bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(
				   message));
	/*
	 * If the sequence number went backwards, the library reports a huge count that has wrapped.
	 */
	if (bt_message_discarded_packets_get_count(message, &count) ==
		    BT_PROPERTY_AVAILABILITY_AVAILABLE &&
	    count <= INT64_MAX)
		stream_lost_packets(&pulled->stream, (int64_t)count, from, to);
}

static bool take_event(struct pulled *pulled, const bt_message *message, struct event *event,
		       GError **error)
{
	const bt_event *own = bt_message_event_borrow_event_const(message);
	const bt_event_class *class = bt_event_borrow_class_const(own);

	event->class = g_hash_table_lookup(pulled->shared->classes, class);
	if (!event->class) {
		struct event_class *packed = pack_class(class, error);

		if (!packed)
			return false;
		event->class = sources_add_class(pulled->stream.intake->sources,
						 pulled->stream.channel, packed);
		g_hash_table_insert(pulled->shared->classes, (void *)class, (void *)event->class);
	}
	pulled->data.len = 0;
	bytes_reserve(&pulled->data, 0);
	pack_event(own, &pulled->data);
	event->data = pulled->data.data;
	event->size = (uint32_t)pulled->data.len;
	event->cpu = pulled->stream.cpu;
	event->ts = pulled->clock
			    ? to_ns(pulled,
				    bt_message_event_borrow_default_clock_snapshot_const(message))
			    : 0;
	pulled->last = MAX(pulled->last, event->ts);
	/* 6 bytes is a typical event header. */
	pulled->stream.intake->bytes_read += event->size + 6;
	return pulled->data.len <= EVENT_MAX_SIZE ||
	       fail(error, ERROR_LIMIT, "an event is past the length limit of 16 MiB");
}

static void take_other(struct pulled *pulled, const bt_message *message)
{
	uint64_t count;

	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		begin_stream(pulled, bt_message_stream_beginning_borrow_stream_const(message));
		break;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		begin_packet(pulled, message);
		break;
	case BT_MESSAGE_TYPE_PACKET_END:
		end_packet(pulled, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		pulled->discarded = bt_message_discarded_events_get_count(message, &count) ==
						    BT_PROPERTY_AVAILABILITY_AVAILABLE
					    ? (int64_t)MIN(count, UINT32_MAX)
					    : NONE;
		break;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		lose_packets(pulled, message);
		break;
	case BT_MESSAGE_TYPE_STREAM_END:
		stream_ends(&pulled->stream, pulled->last, pulled->packet_end);
		break;
	default:
		break;
	}
}

static bool pulled_next(struct stream *stream, struct event *event)
{
	struct pulled *pulled = (struct pulled *)stream;
	g_autoptr(GError) error = NULL;

	for (const bt_message *message;
	     !error && (message = graph_next(pulled->shared->graph, pulled->port, &error));) {
		if (bt_message_get_type(message) != BT_MESSAGE_TYPE_EVENT)
			take_other(pulled, message);
		else if (take_event(pulled, message, event, &error))
			return true;
	}
	if (error && stream->channel)
		stream_gap(stream, GAP_DAMAGED, pulled->last, FOR_EVER, "%s", error->message);
	else if (error)
		sources_warn(stream->intake->sources, "%s: left out a stream: %s",
			     stream->source->path, error->message);
	return false;
}

static void pulled_free(struct stream *stream)
{
	bytes_clear(&((struct pulled *)stream)->data);
	g_free(stream);
}

static void shared_free(void *data)
{
	struct shared *shared = data;

	graph_free(shared->graph);
	g_hash_table_unref(shared->channels);
	g_hash_table_unref(shared->classes);
	g_free(shared);
}

static struct graph *open_views(const GArray *parts, struct intake *intake, GError **error)
{
	const struct trace_part *all = &g_array_index(parts, struct trace_part, 0);
	g_auto(GStrv) views = g_new0(char *, parts->len + 1);

	for (guint i = 0; i < parts->len; i++)
		if (!(views[i] = view_create(&all[i], intake, error)))
			return NULL;
	struct graph *graph =
		graph_open((const char *const *)views, metadata_is_ctf2(all->text), error);

	if (!graph && !all->why_not)
		g_prefix_error(error, "%s: ", all->folder->path);
	return graph;
}

bool babeltrace_open(const GArray *parts, struct source *source, struct intake *intake,
		     GError **error)
{
	const struct plan *plan = g_array_index(parts, struct trace_part, 0).plan;
	struct graph *graph = open_views(parts, intake, error);

	if (!graph)
		return false;
	struct shared *shared = g_new0(struct shared, 1);

	*shared = (struct shared){ graph, g_hash_table_new(NULL, NULL),
				   g_hash_table_new(NULL, NULL), false };
	intake_keep(intake, shared, shared_free);
	source->reader = "libbabeltrace2";
	/* The library describes a trace only through its streams. */
	if (plan && !graph_stream_count(graph))
		ctf_describe(source, plan->metadata, intake->sources);
	for (size_t port = 0; port < graph_stream_count(graph); port++) {
		struct pulled *pulled = g_new0(struct pulled, 1);

		*pulled = (struct pulled){
			.stream = { pulled_next, pulled_free, .cpu = NO_CPU, .expected_end = NONE },
			.shared = shared,
			.port = port,
			.last = SINCE_EVER,
			.packet_end = NONE,
		};
		intake_add(intake, &pulled->stream, source);
	}
	return true;
}

#else

#include "base/error.h"
#include "input/ctf/trace.h"

bool babeltrace_open(const GArray *parts G_GNUC_UNUSED, struct source *source,
		     struct intake *intake G_GNUC_UNUSED, GError **error)
{
	return fail(error, ERROR_UNSUPPORTED, "%s: this ttop was built without libbabeltrace2",
		    source->path);
}

#endif
