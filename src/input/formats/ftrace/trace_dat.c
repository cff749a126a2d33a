/* The events of trace-cmd's trace.dat, which are the pages of the kernel's ring buffers. */
#include "base/error.h"
#include "dialect/names.h"
#include "input/files/initcalls.h"
#include "input/files/recording.h"
#include "input/formats/ftrace/dat_header.h"

static bool has_magic(const uint8_t *head, size_t len)
{
	return len >= strlen(DAT_MAGIC) && memcmp(head, DAT_MAGIC, strlen(DAT_MAGIC)) == 0;
}

#ifdef HAVE_LIBTRACEEVENT

#include <kbuffer.h>

#define ORDER_SLACK ((uint64_t)(10 * MILLISECOND))
/* The first page and the last have one neighbour, from which they are no further than this. */
#define LONGEST_QUIET ((uint64_t)(24 * 3600 * SECOND))

struct reader {
	struct recording *recording;
	struct mapped_file file;
	struct dat_header header;
	struct kbuffer *pages;
	struct bytes page, chunk, packed;
	bool has_stacks, has_switches, counts_ticks;

	/* Of the stream and the event in hand. */
	int64_t cpu, tid, ts;
	bool is_cpu_guessed;
	uint64_t page_ts; /* of its last good page, or 0 */
};

static char *stored_name(const struct tracepoint *tracepoint)
{
	return ftrace_event_name(tracepoint->system, tracepoint->name);
}

static bool is_dumped(const struct tracepoint *tracepoint)
{
	return tracepoint->system[0] == 's' && g_str_equal(tracepoint->system, STATE_DUMP_SYSTEM);
}

static uint32_t make_class(struct reader *reader, const struct tracepoint *tracepoint,
			   bool has_comm)
{
	g_autofree char *name = stored_name(tracepoint);
	struct field *layout = field_new("", FIELD_STRUCT, 0);

	if (!is_dumped(tracepoint)) {
		field_add(layout, field_new("tid", FIELD_SIGNED, sizeof(int32_t)));
		field_add(layout, field_new("common_flags", FIELD_UNSIGNED, sizeof(uint8_t)));
	}
	if (has_comm)
		field_add(layout, field_new("procname", FIELD_STRING, 0));

	uint32_t contexts = layout->children->len;

	tracepoint_lay_out(tracepoint, layout);
	reader->has_stacks |= tracepoint->is_stack;
	reader->has_switches |= g_str_equal(name, "sched_switch");
	if (tracepoint->has_old_states)
		recording_declare(reader->recording, OLD_TASK_STATES);
	return recording_class(
		reader->recording,
		event_class_new(name, layout,
				tracepoint->is_stack ? layout->children->len : contexts));
}

/* The file saves only each thread's last name, so prefer the names in scheduler events. */
static const char *comm_for(const struct reader *reader, const struct tracepoint *tracepoint)
{
	if (reader->has_switches && (tracepoint->system[0] != 'f' || tracepoint->is_stack ||
				     !g_str_equal(tracepoint->system, "ftrace")))
		return NULL;
	return g_hash_table_lookup(reader->header.tracing.comms, GINT_TO_POINTER(reader->tid));
}

static bool add_record(struct reader *reader, struct slice record)
{
	const struct tracing_data *tracing = &reader->header.tracing;
	const uint8_t *at = (const uint8_t *)record.text;
	struct tracepoint *tracepoint =
		record.len < COMMON_SIZE ? NULL
					 : tracepoints_find(tracing->tracepoints,
							    load_number(at, sizeof(uint16_t),
									tracing->is_big_endian));

	if (!tracepoint)
		return false;
	reader->tid =
		(int32_t)load_number(at + COMMON_PID_AT, sizeof(int32_t), tracing->is_big_endian);
	reader->packed.len = 0;

	bool has_context = !is_dumped(tracepoint);
	const char *comm = has_context ? comm_for(reader, tracepoint) : NULL;
	uint32_t *class = &tracepoint->classes[comm != NULL];

	if (G_UNLIKELY(!*class))
		*class = make_class(reader, tracepoint, comm);
	if (has_context) {
		bytes_little(&reader->packed, (uint64_t)reader->tid, sizeof(int32_t));
		bytes_little(&reader->packed, at[COMMON_FLAGS_AT], sizeof(uint8_t));
	}
	if (comm)
		bytes_append(&reader->packed, comm, strlen(comm) + 1);
	tracepoint_pack(tracing->tracepoints, tracepoint, record, &reader->packed);
	return recording_add(reader->recording, *class, reader->ts,
			     has_context ? reader->cpu : NO_CPU, &reader->packed);
}

/* What is missing before a CPU's first page was overwritten, as in any flight recorder. */
static void note_missed_events(struct reader *reader)
{
	int missed = kbuffer_missed_events(reader->pages);

	if (missed && !reader->page_ts)
		recording_overwrite(reader->recording, reader->cpu);
	else if (missed)
		recording_lose(reader->recording, reader->cpu, missed > 0 ? missed : NONE);
}

/* The library trusts the lengths in a page, so it gets a copy with room to spare. */
static bool load_page(struct reader *reader, struct scanner page)
{
	const struct tracing_data *tracing = &reader->header.tracing;
	size_t size = scanner_left(&page);

	reader->page.len = 0;
	bytes_append(&reader->page, page.at, size);
	memset(bytes_reserve(&reader->page, 4 * sizeof(uint64_t)), 0, 4 * sizeof(uint64_t));
	scan_bytes(&page, sizeof(uint64_t));
	if ((tracing_data_number(tracing, &page, tracing->long_size) & PAGE_LENGTH_MASK) >
		    scanner_left(&page) ||
	    page.bad)
		return false;
	return kbuffer_load_subbuffer(reader->pages, reader->page.data) == 0;
}

static bool read_events(struct reader *reader)
{
	const char *end = (const char *)reader->page.data + reader->page.len;
	unsigned long long ts;

	for (const char *at = kbuffer_read_event(reader->pages, &ts); at;
	     at = kbuffer_next_event(reader->pages, &ts)) {
		int size = kbuffer_event_size(reader->pages);

		if (size < 0 || at < (const char *)reader->page.data || size > end - at)
			return false;
		reader->ts = dat_time(&reader->header, reader->cpu, ts);
		if (G_UNLIKELY(reader->counts_ticks))
			reader->ts = recording_ticks(reader->recording, reader->ts);
		if (!add_record(reader, (struct slice){ at, (size_t)size }))
			return false;
	}
	return true;
}

/* A CPU's pages are in order of time, so one that its neighbours contradict is damaged. */
static bool is_out_of_order(const struct reader *reader, uint64_t ts, struct scanner rest)
{
	uint64_t next = scan_sized(&rest, sizeof(uint64_t), reader->header.tracing.is_big_endian);
	bool has_next = !rest.bad && next && next >= reader->page_ts;

	if (!ts || reader->is_cpu_guessed)
		return false;
	if (ts < reader->page_ts)
		return reader->page_ts - ts > ORDER_SLACK;
	if (has_next && ts > next)
		return ts - next > ORDER_SLACK;
	return reader->page_ts ? !has_next && ts - reader->page_ts > LONGEST_QUIET
			       : has_next && next - ts > LONGEST_QUIET;
}

static void read_pages(struct reader *reader, struct scanner in, size_t page_size)
{
	bool is_big_endian = reader->header.tracing.is_big_endian;

	while (scanner_left(&in)) {
		struct scanner page = scan_part(&in, MIN(page_size, scanner_left(&in))),
			       head = page;
		uint64_t ts = scan_sized(&head, sizeof(uint64_t), is_big_endian);

		/* Where the file does not say, one CPU's pages end where the time goes back. */
		if (reader->is_cpu_guessed && ts && ts < reader->page_ts) {
			reader->cpu++;
			reader->page_ts = 0;
		}
		if (is_out_of_order(reader, ts, in) || !load_page(reader, page)) {
			recording_damage(reader->recording, reader->cpu);
			continue;
		}
		note_missed_events(reader);
		reader->page_ts = MAX(reader->page_ts, ts);
		if (!read_events(reader))
			recording_damage(reader->recording, reader->cpu);
		if (!reader->chunk.len)
			mapped_file_advance(&reader->file, in.at);
	}
}

static void read_chunks(struct reader *reader, struct scanner *in, size_t page_size)
{
	for (uint64_t left = tracing_data_number(&reader->header.tracing, in, sizeof(uint32_t));
	     left && !in->bad; left--) {
		if (dat_decompress(&reader->header, in, &reader->chunk))
			read_pages(reader, scanner_over(reader->chunk.data, reader->chunk.len),
				   page_size);
		else
			recording_damage(reader->recording, reader->cpu);
		mapped_file_advance(&reader->file, in->at);
	}
	reader->chunk.len = 0;
}

/* Each CPU's chunks start at a multiple of the page size. */
static void read_unlisted_chunks(struct reader *reader, struct scanner in, size_t page_size)
{
	for (reader->is_cpu_guessed = false; !in.bad && scanner_left(&in) && reader->cpu < MAX_CPUS;
	     reader->cpu++) {
		reader->page_ts = 0;
		read_chunks(reader, &in, page_size);
		scan_bytes(&in, -(size_t)(in.at - reader->file.data) % page_size);
	}
}

static void read_stream(struct reader *reader, const struct dat_stream *stream)
{
	struct scanner in = mapped_file_from(&reader->file, stream->offset);
	bool is_cut = stream->size > scanner_left(&in);

	reader->is_cpu_guessed = stream->cpu == NONE;
	reader->cpu = MAX(stream->cpu, 0);
	reader->page_ts = 0;
	if (reader->is_cpu_guessed)
		reader->recording->caveat =
			"it is cut short, so its CPUs are numbered by their order in it";
	if (!stream->is_compressed)
		read_pages(reader, scan_part(&in, MIN(stream->size, scanner_left(&in))),
			   stream->page_size);
	else if (reader->is_cpu_guessed)
		read_unlisted_chunks(reader, scan_part(&in, MIN(stream->size, scanner_left(&in))),
				     stream->page_size);
	else
		read_chunks(reader, &in, stream->page_size);
	if (is_cut && !stream->is_compressed)
		recording_damage(reader->recording, reader->cpu);
}

static const char *name_initcall(void *data, const char *traced, bool is_start)
{
	const struct reader *reader = data;

	return initcalls_name(reader->recording->initcalls, traced, is_start, reader->tid,
			      reader->ts);
}

/* The uname is the system, the host, the release and the machine. */
static void describe(struct recording *recording, const struct dat_header *header)
{
	g_auto(GStrv) words = g_strsplit(header->uname ? header->uname : "", " ", 0);
	const GPtrArray *formats = tracepoints_list(header->tracing.tracepoints);
	guint count = g_strv_length(words);

	recording->about.is_kernel = true;
	if (count >= 4) {
		recording->about.hostname = g_strdup(words[1]);
		recording->about.kernel = g_strdup(words[2]);
		recording->about.machine = g_strdup(g_strchomp(words[count - 1]));
	}
	if (header->date > 0 && is_time(header->date))
		recording->boot_time = recording->clock_offset = header->date;
	for (guint i = 0; header->is_own && i < formats->len; i++) {
		g_autofree char *name = stored_name(formats->pdata[i]);

		recording_declare(recording, name);
	}
}

static void read_streams(struct reader *reader)
{
	const struct tracing_data *tracing = &reader->header.tracing;
	const GArray *streams = reader->header.streams;

	reader->pages = kbuffer_alloc(
		tracing->long_size == sizeof(uint32_t) ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
		tracing->is_big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	describe(reader->recording, &reader->header);
	reader->counts_ticks =
		reader->header.clock && !reader->header.tsc_multiplier &&
		has_word("counter x86-tsc ppc-tb uptime", slice_of(reader->header.clock));
	tracepoints_name_initcalls(tracing->tracepoints, name_initcall, reader);
	for (guint i = 0; i < streams->len; i++)
		read_stream(reader, &g_array_index(streams, struct dat_stream, i));
	if (reader->has_stacks)
		recording_save_kallsyms(reader->recording,
					tracepoints_kallsyms(tracing->tracepoints));
	kbuffer_free(reader->pages);
	bytes_clear(&reader->page);
	bytes_clear(&reader->chunk);
	bytes_clear(&reader->packed);
}

static bool read_file(struct recording *recording, GError **error)
{
	struct reader reader = { recording };

	if (!mapped_file_open(&reader.file, recording->path, error))
		return false;

	bool good = dat_header_read(&reader.header, &reader.file, recording->path, error);

	if (good)
		read_streams(&reader);
	dat_header_clear(&reader.header);
	mapped_file_close(&reader.file);
	return good;
}

#else

static bool read_file(struct recording *recording, GError **error)
{
	return fail(error, ERROR_UNSUPPORTED,
		    "%s: this ttop was built without libtraceevent; open what 'trace-cmd report "
		    "-t' prints",
		    recording->path);
}

#endif

const struct file_format format_trace_dat = { "trace-cmd", has_magic, .read = read_file };
