/* Sorts a trace's packets into streams, whatever their files are called, and notes absent ones. */
#include "base/error.h"
#include "input/ctf/direct.h"
#include "input/ctf/trace.h"

#include <errno.h>

/* A file that could not be read as a stream, and may have been one. */
struct casualty {
	const char *name, *cause;
	enum gap_kind kind;
	/* It was certainly a stream, even if no other file of its channel says so. */
	bool was_stream;
};

struct assembly {
	struct source *source;
	struct intake *intake;
	GHashTable *channels; /* by the id of their stream class */
	GHashTable *by_key;   /* each stream's packets */
	GPtrArray *lists;     /* the same, in order of appearance */
	GHashTable *families; /* each channel, by the prefix of its files' names */
	GArray *casualties;
	GStringChunk *names;
	GError *obstacle;
};

static struct channel *channel_for(struct assembly *assembly, const struct stream_plan *plan)
{
	struct channel *channel = g_hash_table_lookup(assembly->channels, &plan->id);

	if (!channel) {
		channel = sources_add_channel(assembly->intake->sources, assembly->source);
		g_hash_table_insert(assembly->channels, (void *)&plan->id, channel);
	}
	return channel;
}

static void declare_events(struct assembly *assembly, const struct plan *plan)
{
	for (guint i = 0; i < plan->streams->len; i++) {
		const struct stream_plan *stream = plan->streams->pdata[i];
		const struct channel *channel = channel_for(assembly, stream);

		for (guint id = 0; id < stream->events->len; id++) {
			const struct event_plan *event = stream->events->pdata[id];

			if (event)
				g_hash_table_add(channel->declared, g_strdup(event->name));
		}
	}
}

/* LTTng calls a file CHANNEL_CPU or CHANNEL_CPU_COUNT. Gives CHANNEL, for a file of that CPU. */
static char *family_of(const char *name, int32_t cpu)
{
	g_autofree char *mark = g_strdup_printf("_%d", cpu);
	const char *at = strstr(name, mark);

	for (; at; at = strstr(at + 1, mark)) {
		const char *rest = at + strlen(mark);

		if (!*rest || (*rest == '_' && !rest[1 + strspn(rest + 1, "0123456789")]))
			return g_strndup(name, (size_t)(at - name) + 1);
	}
	return NULL;
}

static char *stream_key(const struct packet *packet)
{
	bool has_order = packet->begin != NONE;

	if (has_order && (packet->instance != NONE || packet->cpu != NO_CPU))
		return g_strdup_printf("%" PRIu64 " %" PRId64 " %d", packet->stream->id,
				       packet->instance, packet->cpu);
	return g_strdup_printf("%" PRIu64 " %s", packet->stream->id, packet->file->path);
}

static void add_packets(struct assembly *assembly, const GArray *packets)
{
	const struct packet *first = &g_array_index(packets, struct packet, 0);
	char *key = stream_key(first);
	char *family = family_of(first->file->name, first->cpu);
	GArray *list = g_hash_table_lookup(assembly->by_key, key);

	if (!list) {
		list = g_array_new(FALSE, FALSE, sizeof *first);
		g_ptr_array_add(assembly->lists, list);
	}
	g_hash_table_insert(assembly->by_key, key, list);
	g_array_append_vals(list, first, packets->len);
	if (family)
		g_hash_table_insert(assembly->families, family,
				    channel_for(assembly, first->stream));
}

static void add_casualty(struct assembly *assembly, const char *name, enum gap_kind kind,
			 bool was_stream, const char *cause)
{
	struct casualty casualty = { g_string_chunk_insert(assembly->names, name), cause, kind,
				     was_stream };

	g_array_append_val(assembly->casualties, casualty);
}

/*
 * Whether an unreadable file looks like a stream: LTTng numbers its files, writes whole pages, and
 * gives them an index unless they are snapshots.
 */
static bool seems_stream(const struct trace_folder *folder, const struct trace_file *file)
{
	return (file->size && file->size % 4096 == 0 &&
		g_regex_match_simple("_[0-9]+$", file->name, G_REGEX_RAW, 0)) ||
	       index_lists_packet(folder->path, file->name, 0);
}

static void add_file(struct assembly *assembly, const struct trace_part *part,
		     const struct trace_file *file)
{
	g_autoptr(GArray) packets = g_array_new(FALSE, FALSE, sizeof(struct packet));

	switch (packets_scan(part->folder, file, part->plan, packets, assembly->intake->progress)) {
	case FILE_STREAM:
		add_packets(assembly, packets);
		break;
	case FILE_EMPTY:
		add_casualty(assembly, file->name,
			     seems_stream(part->folder, file) ? GAP_DAMAGED : GAP_UNRECORDED,
			     seems_stream(part->folder, file), "the file is empty");
		break;
	case FILE_STRAY:
		add_casualty(assembly, file->name, GAP_DAMAGED, seems_stream(part->folder, file),
			     "the file holds no packet");
		break;
	case FILE_UNREADABLE:
		add_casualty(assembly, file->name, GAP_DAMAGED, false, g_strerror(errno));
		fail_errno(&assembly->obstacle, file->path);
		break;
	case FILE_CRASH_BUFFER:
		fail(&assembly->obstacle, ERROR_FAILED,
		     "%s: a raw tracer buffer; turn it into a trace with: lttng-crash -x "
		     "NEW-FOLDER %s",
		     file->path, part->folder->path);
		break;
	}
}

static void add_missing_files(struct assembly *assembly, const struct trace_folder *folder)
{
	g_autofree char *path = g_build_filename(folder->path, "index", NULL);
	g_autoptr(GDir) index = g_dir_open(path, 0, NULL);

	for (const char *name; index && (name = g_dir_read_name(index));) {
		if (!g_str_has_suffix(name, ".idx"))
			continue;
		g_autofree char *stream = g_strndup(name, strlen(name) - strlen(".idx"));
		g_autofree char *file = g_build_filename(folder->path, stream, NULL);

		if (!g_file_test(file, G_FILE_TEST_EXISTS) &&
		    index_lists_packet(folder->path, stream, 0))
			add_casualty(assembly, stream, GAP_DAMAGED, true,
				     "the file is missing, but has an index");
	}
}

static int compare_packets(const void *a, const void *b)
{
	const struct packet *left = a, *right = b;

	return left->begin != right->begin ? compare_ints(left->begin, right->begin)
					   : compare_ints(left->sequence, right->sequence);
}

static bool is_better_copy(const struct packet *copy, const struct packet *kept)
{
	if (copy->content_bits != kept->content_bits)
		return copy->content_bits > kept->content_bits;
	return (kept->own && !copy->own) || (kept->after && !copy->after) ||
	       (kept->before && !copy->before);
}

/*
 * Sorts packets and drops repeats, which overlapping snapshots and backup copies of a file cause.
 */
static void order_packets(GArray *packets)
{
	struct packet *all = &g_array_index(packets, struct packet, 0);
	guint kept = 1;

	if (all->begin == NONE)
		return;
	g_array_sort(packets, compare_packets);
	for (guint i = 1; i < packets->len; i++) {
		struct packet *last = &all[kept - 1];

		if (compare_packets(last, &all[i]) != 0 ||
		    (last->file == all[i].file && last->sequence == NONE))
			all[kept++] = all[i];
		else if (is_better_copy(&all[i], last))
			*last = all[i];
	}
	g_array_set_size(packets, kept);
}

/* This order breaks ties between events, so it must not depend on what the files are called. */
static int compare_streams(const void *a, const void *b)
{
	const struct packet *left = &g_array_index(*(GArray *const *)a, struct packet, 0);
	const struct packet *right = &g_array_index(*(GArray *const *)b, struct packet, 0);

	if (left->stream->id != right->stream->id)
		return left->stream->id < right->stream->id ? -1 : 1;
	return compare_ints(left->instance, right->instance);
}

static struct stream *add_stream(struct assembly *assembly, GArray *packets,
				 struct channel *channel, int32_t cpu)
{
	struct stream *stream = direct_stream_new(packets ? packets : g_array_new(FALSE, FALSE, 1));

	stream->channel = channel;
	stream->cpu = cpu;
	stream->clock_offset = assembly->source->clock_offset;
	intake_add(assembly->intake, stream, assembly->source);
	return stream;
}

static bool has_cpu(const struct channel *channel, int32_t cpu)
{
	for (guint i = 0; i < channel->cpus->len; i++)
		if (g_array_index(channel->cpus, int32_t, i) == cpu)
			return true;
	return false;
}

static void add_list(struct assembly *assembly, GArray *packets)
{
	order_packets(packets);
	/*
	 * In a live trace, a torn last packet is still being written. Leave it for the next look.
	 */
	if (assembly->intake->is_followed && packets->len > 1 &&
	    g_array_index(packets, struct packet, packets->len - 1).own == FLAW_TORN)
		g_array_set_size(packets, packets->len - 1);

	const struct packet *first = &g_array_index(packets, struct packet, 0);
	struct channel *channel = channel_for(assembly, first->stream);
	struct stream *stream = add_stream(assembly, packets, channel, first->cpu);

	if (first->plan->metadata->clocks->len > 1 || !first->stream->clock)
		clock_offset(first->stream->clock, &stream->clock_offset);
	if (first->cpu != NO_CPU)
		g_array_append_val(channel->cpus, first->cpu);
}

/*
 * Reports an unreadable file as a gap in the channel that its name suggests. False if there is
 * none.
 */
static bool report_in_channel(struct assembly *assembly, const struct casualty *casualty)
{
	GHashTableIter families;
	void *family, *channel;

	g_hash_table_iter_init(&families, assembly->families);
	while (g_hash_table_iter_next(&families, &family, &channel)) {
		if (!g_str_has_prefix(casualty->name, family))
			continue;
		const char *rest = casualty->name + strlen(family);
		uint64_t cpu = g_ascii_strtoull(rest, NULL, 10);

		if (!g_ascii_isdigit(*rest) || rest[strspn(rest, "0123456789_")] || cpu >= MAX_CPUS)
			continue;
		/*
		 * If this CPU has other files, their packets already show which stretch is missing.
		 */
		bool is_whole = !has_cpu(channel, (int32_t)cpu);

		if (!is_whole && casualty->kind != GAP_DAMAGED)
			return true;
		stream_gap(add_stream(assembly, NULL, channel, (int32_t)cpu), casualty->kind,
			   SINCE_EVER, is_whole ? FOR_EVER : SINCE_EVER, "%s: %s", casualty->name,
			   casualty->cause);
		if (is_whole)
			g_array_append_vals(((struct channel *)channel)->cpus,
					    &(int32_t){ (int32_t)cpu }, 1);
		return true;
	}
	return false;
}

/* Reports damage that cannot be tied to a CPU or a time. */
static void report_in_trace(struct assembly *assembly, const struct plan *plan, const char *name,
			    const char *cause)
{
	stream_gap(
		add_stream(assembly, NULL, channel_for(assembly, plan->streams->pdata[0]), NO_CPU),
		GAP_DAMAGED, SINCE_EVER, SINCE_EVER, "%s: %s", name, cause);
}

/* Reports an unreadable file, unless nothing suggests that it was a stream. */
static void report_casualty(struct assembly *assembly, const struct plan *plan,
			    const struct casualty *casualty)
{
	bool is_refused = assembly->obstacle && !assembly->lists->len;

	if (!report_in_channel(assembly, casualty) && casualty->was_stream && !is_refused)
		report_in_trace(assembly, plan, casualty->name, casualty->cause);
}

static void assemble(struct assembly *assembly, const GArray *parts)
{
	const struct trace_part *all = &g_array_index(parts, struct trace_part, 0);
	bool is_cut = false;

	assembly->source->reader = "direct";
	ctf_describe(assembly->source, all->plan->metadata, assembly->intake->sources);
	for (guint i = 0; i < parts->len; i++) {
		if (!i || all[i].plan != all[i - 1].plan)
			declare_events(assembly, all[i].plan);
		for (guint j = 0; j < all[i].folder->files->len; j++)
			add_file(assembly, &all[i], all[i].folder->files->pdata[j]);
		add_missing_files(assembly, all[i].folder);
		is_cut |= all[i].is_cut;
	}
	g_ptr_array_sort(assembly->lists, compare_streams);
	for (guint i = 0; i < assembly->lists->len; i++)
		add_list(assembly, assembly->lists->pdata[i]);
	for (guint i = 0; i < assembly->casualties->len; i++)
		report_casualty(assembly, all->plan,
				&g_array_index(assembly->casualties, struct casualty, i));
	if (is_cut && assembly->lists->len)
		report_in_trace(assembly, all->plan, "metadata", METADATA_CUT_TEXT);
}

bool direct_open(const GArray *parts, struct source *source, struct intake *intake, GError **error)
{
	g_autoptr(GHashTable) channels = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) families =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) lists = g_ptr_array_new();
	g_autoptr(GArray) casualties = g_array_new(FALSE, FALSE, sizeof(struct casualty));
	g_autoptr(GStringChunk) names = g_string_chunk_new(256);
	struct assembly assembly = { source,   intake,     channels, by_key, lists,
				     families, casualties, names,    NULL };
	guint channel_count = intake->sources->channels->len;

	assemble(&assembly, parts);
	g_autoptr(GError) obstacle = assembly.obstacle;

	if (obstacle && !lists->len) {
		g_ptr_array_set_size(intake->sources->channels, (int)channel_count);
		return fail(error, ERROR_FAILED, "%s", obstacle->message);
	}
	if (obstacle)
		sources_warn(intake->sources, "%s", obstacle->message);
	return true;
}
