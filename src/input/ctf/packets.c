#include "input/ctf/packets.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define PACKET_MAGIC 0xc1fc1fc1U
#define INDEX_MAGIC 0xc1f1dcc1U
#define CRASH_BUFFER_MAGIC 0x77f17b17U

#define HEADER_BYTES ((size_t)4096)
#define SEARCH_BYTES ((size_t)1 << 20)

/* The kernel's own read-ahead serves packets that are smaller than this step. */
#define LEAST_PREFETCH_STEP (32 << 10)
#define PREFETCHED_HEADERS 32

/* How far into a file that does not start with a packet one is looked for. */
#define MAX_FIRST_SEARCH ((int64_t)256 << 20)

struct scan {
	struct packet model; /* what the file's packets have in common */
	int fd;
	int64_t prefetched_to;
	struct decoder decoder;
	uint8_t head[HEADER_BYTES + DECODE_PADDING];
	struct progress *progress;
};

size_t read_fully(int fd, void *buffer, size_t len, int64_t offset)
{
	size_t done = 0;

	while (done < len) {
		ssize_t got = pread(fd, (char *)buffer + done, len - done, offset + (int64_t)done);

		if (got == 0 || (got < 0 && errno != EINTR))
			break;
		done += (size_t)MAX(got, 0);
	}
	return done;
}

struct stream_plan *packet_decode_head(struct decoder *decoder, const struct plan *plan,
				       enum decode_status *status)
{
	decoder_prepare(decoder, plan);
	memset(decoder->role_bits, 0, sizeof decoder->role_bits);
	memset(decoder->roles, 0, sizeof decoder->roles);
	decoder->at = decoder->out.len = decoder->work = 0;
	*status = decode_scope(decoder, plan->packet_header);
	if (*status != DECODE_OK)
		return NULL;
	struct stream_plan *stream = decoder->role_bits[ROLE_STREAM_CLASS]
					     ? plan_stream(plan, decoder->roles[ROLE_STREAM_CLASS])
					     : plan->streams->pdata[0];

	*status = stream ? decode_scope(decoder, stream->packet_context) : DECODE_BAD;
	return *status == DECODE_OK ? stream : NULL;
}

static int64_t role_value(const struct decoder *decoder, enum ctf_role role)
{
	return decoder->role_bits[role] ? (int64_t)MIN(decoder->roles[role], INT64_MAX - 1) : NONE;
}

/* False if the sizes contradict each other. */
static bool read_sizes(const struct decoder *decoder, int64_t left, struct packet *packet)
{
	int64_t total = role_value(decoder, ROLE_PACKET_SIZE);
	int64_t content = role_value(decoder, ROLE_CONTENT_SIZE);

	if (total == NONE)
		total = content == NONE ? left * 8 : MIN(content, FOREVER) + (-content & 7);
	if (content == NONE)
		content = total;
	if (total % 8 || total < 8 || content > total || (uint64_t)content < decoder->at)
		return false;
	packet->size = MIN(total / 8, left);
	packet->content_bits = (uint64_t)MIN(content, left * 8);
	/* lttng-crash leaves out the padding of a packet that it had to close itself. */
	if (content > left * 8 || (total / 8 > left && packet->end != NONE))
		packet->own = FLAW_TORN;
	return true;
}

static bool read_packet(struct scan *scan, int64_t offset, struct packet *packet)
{
	struct decoder *decoder = &scan->decoder;
	enum decode_status status;

	*packet = scan->model;
	decoder->data = scan->head;
	decoder->end = read_fully(scan->fd, scan->head, HEADER_BYTES, offset) * 8;
	decoder->clock = 0;
	packet->stream = packet_decode_head(decoder, packet->plan, &status);
	if (!packet->stream)
		return false;
	int64_t cpu = role_value(decoder, ROLE_CPU);

	packet->offset = offset;
	packet->begin =
		decoder->role_bits[ROLE_CLOCK] == 64 ? role_value(decoder, ROLE_CLOCK) : NONE;
	packet->end = decoder->role_bits[ROLE_END_CLOCK] == 64 && decoder->roles[ROLE_END_CLOCK]
			      ? role_value(decoder, ROLE_END_CLOCK)
			      : NONE;
	packet->instance = role_value(decoder, ROLE_STREAM_INSTANCE);
	packet->sequence = role_value(decoder, ROLE_SEQUENCE);
	packet->discarded = role_value(decoder, ROLE_DISCARDED);
	packet->discarded_bits = decoder->role_bits[ROLE_DISCARDED];
	packet->has_cpu = decoder->role_bits[ROLE_CPU];
	packet->cpu = cpu >= 0 && cpu < MAX_CPUS ? (int32_t)cpu : NO_CPU;
	if (decoder->role_bits[ROLE_MAGIC] && (uint32_t)decoder->roles[ROLE_MAGIC] != PACKET_MAGIC)
		packet->own = FLAW_MAGIC;
	bool has_magic = packet->own != FLAW_MAGIC;

	/* A packet with a wrong magic number is accepted only if it ends within the file. */
	return read_sizes(decoder, packet->file->size - offset, packet) &&
	       (has_magic || (packet->own == FLAW_MAGIC && decoder->role_bits[ROLE_PACKET_SIZE]));
}

/* The magic number as the file has it, or false if packets do not begin with one. */
static bool magic_bytes(const struct plan *plan, uint32_t *bytes)
{
	const struct step *header = plan->packet_header;

	if (!header || !header->child_count || header->children[0]->role != ROLE_MAGIC)
		return false;
	*bytes = header->children[0]->is_big ? GUINT32_TO_BE(PACKET_MAGIC)
					     : GUINT32_TO_LE(PACKET_MAGIC);
	return true;
}

/* Finds the first packet that starts in [from, to). */
static bool search(struct scan *scan, int64_t from, int64_t to, struct packet *packet)
{
	uint32_t magic;

	if (!magic_bytes(scan->model.plan, &magic))
		return false;
	g_autofree uint8_t *buffer = g_malloc(SEARCH_BYTES + sizeof magic);

	for (; from < to; from += (int64_t)SEARCH_BYTES) {
		const uint8_t *end = buffer + read_fully(scan->fd, buffer,
							 SEARCH_BYTES + sizeof magic - 1, from);

		for (const uint8_t *at = buffer;
		     (at = memmem(at, (size_t)(end - at), &magic, sizeof magic)); at++)
			if (from + (at - buffer) < to &&
			    read_packet(scan, from + (at - buffer), packet))
				return true;
		progress_beat(scan->progress);
	}
	return false;
}

static struct packet *last_packet(GArray *packets, guint first)
{
	return packets->len > first ? &g_array_index(packets, struct packet, packets->len - 1)
				    : NULL;
}

/* Replaces one impossible timestamp, using the fact that a stream's packets are in time order. */
static void repair_times(const struct packet *previous, struct packet *packet)
{
	bool follows = previous && previous->end != NONE && packet->begin != NONE &&
		       (packet->sequence == NONE || packet->sequence == previous->sequence + 1);
	bool is_reversed = packet->end != NONE && packet->begin > packet->end;
	bool is_early = follows && packet->begin < previous->begin && packet->sequence != NONE;

	if (!is_reversed && !is_early)
		return;
	if (follows && (is_early || packet->end >= previous->end))
		packet->begin = previous->end;
	if (packet->end < packet->begin)
		packet->end = NONE;
	packet->own = packet->own ? packet->own : FLAW_TIME;
}

static bool is_same_stream(const struct packet *a, const struct packet *b)
{
	return a->stream == b->stream && a->instance == b->instance && a->cpu == b->cpu;
}

/*
 * Repairs a counter that its neighbours contradict. Counters only rise, so it would otherwise
 * report a loss that never happened.
 */
static void repair_counters(const struct packet *previous, struct packet *packet,
			    const struct packet *next)
{
	if (wrapping_sub(next->sequence, previous->sequence) != 2)
		return;
	packet->sequence = wrapping_add(previous->sequence, 1);
	if (packet->discarded > next->discarded && previous->discarded <= next->discarded)
		packet->discarded = previous->discarded;
}

/*
 * Whether the first packet's start time is damaged. That cannot be repaired from an earlier packet,
 * and its events' times are relative to it.
 */
static bool has_lost_its_start(const struct packet *first, const struct packet *next)
{
	return next && next->stream == first->stream && first->end != NONE &&
	       first->begin > next->begin && next->begin >= first->end;
}

/*
 * Headers have no checksum, but a file holds one stream, so they must agree with each other.
 * Returns how many packets are left.
 */
static guint reconcile(struct packet *all, guint count)
{
	const struct packet usual = all[count > 2 && is_same_stream(&all[1], &all[2])];
	enum flaw dropped = FLAW_NONE;
	guint kept = 0;

	for (guint i = 0; i < count; i++) {
		struct packet packet = all[i];
		const struct packet *previous = kept ? &all[kept - 1] : NULL;
		const struct packet *next = i + 1 < count ? &all[i + 1] : NULL;

		if (packet.stream != usual.stream || (!i && has_lost_its_start(&packet, next))) {
			dropped = packet.stream == usual.stream ? FLAW_TIME : FLAW_GARBAGE;
			continue;
		}
		packet.instance = usual.instance;
		packet.cpu = usual.cpu;
		packet.before = dropped ? dropped : packet.before;
		dropped = FLAW_NONE;
		if (previous && next)
			repair_counters(previous, &packet, next);
		repair_times(previous, &packet);
		all[kept++] = packet;
	}
	if (dropped)
		all[kept - 1].after = dropped;
	return kept;
}

/*
 * From a cold disk, reading one header after another waits for each in turn. Most packets of a
 * stream have one size, so the next few headers can be asked for at once.
 */
static void prefetch_headers(struct scan *scan, const struct packet *previous,
			     const struct packet *packet)
{
	int64_t next = packet->offset + packet->size;
	int64_t end = MIN(next + PREFETCHED_HEADERS * packet->size, packet->file->size);

	if (!previous || previous->size != packet->size || packet->size < LEAST_PREFETCH_STEP)
		return;
	if (scan->prefetched_to < next || (scan->prefetched_to - next) % packet->size)
		scan->prefetched_to = next;
	for (; scan->prefetched_to < end; scan->prefetched_to += packet->size)
		posix_fadvise(scan->fd, scan->prefetched_to, HEADER_BYTES, POSIX_FADV_WILLNEED);
}

static void scan_packets(struct scan *scan, GArray *packets)
{
	int64_t size = scan->model.file->size;
	guint first = packets->len;
	struct packet packet, inner;

	for (int64_t offset = 0; offset < size; offset = packet.offset + packet.size) {
		struct packet *previous = last_packet(packets, first);

		if (!read_packet(scan, offset, &packet)) {
			/*
			 * The previous packet's size may be what is damaged, so search from just
			 * after its start.
			 */
			int64_t from = previous ? previous->offset + 1 : 1;

			if (!search(scan, from, previous ? size : MIN(size, MAX_FIRST_SEARCH),
				    &packet)) {
				if (previous)
					previous->after = FLAW_GARBAGE;
				break;
			}
			packet.before = FLAW_GARBAGE;
		}
		if (packet.own == FLAW_TORN && search(scan, packet.offset + 1, size, &inner))
			packet.size = inner.offset - packet.offset;
		packet.content_bits = MIN(packet.content_bits, (uint64_t)packet.size * 8);
		if (previous) {
			previous->size = MIN(previous->size, packet.offset - previous->offset);
			previous->content_bits =
				MIN(previous->content_bits, (uint64_t)previous->size * 8);
		}
		prefetch_headers(scan, previous, &packet);
		g_array_append_val(packets, packet);
		progress_beat(scan->progress);
	}
}

static bool is_crash_buffer(int fd)
{
	uint8_t word[4];

	return read_fully(fd, word, sizeof word, 0) == sizeof word &&
	       load_le32(word) == CRASH_BUFFER_MAGIC;
}

static bool is_named_for(const struct trace_file *file, int64_t cpu)
{
	g_autofree char *pattern = g_strdup_printf("_%" PRId64 "(_[0-9]+)?$", cpu);

	return g_regex_match_simple(pattern, file->name, G_REGEX_RAW, 0);
}

/*
 * LTTng has the CPU's number in a packet twice, and in its file's name, so two outvote the third.
 */
static void repair_cpu(struct packet *all, guint count)
{
	const char *tracer = g_hash_table_lookup(all->plan->metadata->environment, "tracer_name");

	if (all->instance == all->cpu || all->instance < 0 || all->instance >= MAX_CPUS ||
	    !tracer || !g_str_has_prefix(tracer, "lttng") || !all->has_cpu ||
	    !is_named_for(all->file, all->instance) || is_named_for(all->file, all->cpu))
		return;
	all->own = all->own ? all->own : FLAW_CPU;
	for (guint i = 0; i < count; i++)
		all[i].cpu = (int32_t)all->instance;
}

static enum file_verdict scan_file(struct scan *scan, GArray *packets)
{
	const struct trace_file *file = scan->model.file;
	guint first = packets->len;

	if (is_crash_buffer(scan->fd))
		return FILE_CRASH_BUFFER;
	scan_packets(scan, packets);
	if (packets->len == first)
		return FILE_STRAY;
	g_array_set_size(packets, first + reconcile(&g_array_index(packets, struct packet, first),
						    packets->len - first));
	repair_cpu(&g_array_index(packets, struct packet, first), packets->len - first);

	struct packet *last = last_packet(packets, first);

	if (!last->after && index_lists_packet(scan->model.folder->path, file->name, file->size))
		last->after = FLAW_CUT;
	return FILE_STREAM;
}

enum file_verdict packets_scan(const struct trace_folder *folder, const struct trace_file *file,
			       struct plan *plan, GArray *packets, struct progress *progress)
{
	if (!file->size)
		return FILE_EMPTY;
	int fd = open(file->path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return FILE_UNREADABLE;
	struct scan scan = { .model = { file, folder, plan }, .fd = fd, .progress = progress };
	enum file_verdict verdict = scan_file(&scan, packets);

	decoder_clear(&scan.decoder);
	close(fd);
	return verdict;
}

bool index_lists_packet(const char *folder, const char *name, int64_t offset)
{
	enum {
		HEADER_SIZE = 16,
		ENTRY_SIZE_AT = 12,
		PACKET_BITS_AT = 8
	};
	g_autofree char *path = g_strdup_printf("%s/index/%s.idx", folder, name);
	g_autofree uint8_t *data = NULL;
	size_t len;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(path, (char **)&data, &len, NULL) || len < HEADER_SIZE ||
	    GUINT32_SWAP_LE_BE(load_le32(data)) != INDEX_MAGIC)
		return false;
	size_t entry = GUINT32_SWAP_LE_BE(load_le32(data + ENTRY_SIZE_AT));

	for (size_t at = HEADER_SIZE; entry >= 16 && entry <= len - at; at += entry)
		if (GUINT64_SWAP_LE_BE(load_le64(data + at)) == (uint64_t)offset &&
		    load_le64(data + at + PACKET_BITS_AT))
			return true;
	return false;
}
