/*
 * Packets are read through a small window, not mapped: memory stays flat whatever their size, and
 * a file that shrinks is a short read instead of a signal. Damage costs the rest of one packet.
 */
#include "input/ctf/direct.h"
#include "input/ctf/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define WINDOWS_BYTES ((size_t)8 << 20) /* for all streams together */
#define MIN_WINDOW ((size_t)8 << 10)
#define MAX_WINDOW ((size_t)64 << 10)

/* So many zeros after an event mean a block that never reached the disk, and not more events. */
#define ZERO_RUN 64

/* Some tracers stamp a packet's end just before its last event. */
#define END_SLACK MILLISECOND
/* And its start just after its first. */
#define BEGIN_SLACK (100 * MILLISECOND)

/* The largest event, with its header, that the fast path read_usual_events() handles. */
#define USUAL_SIZE 256

/* How many events that fast path decodes in one call. */
#define BATCH 64

struct direct {
	struct stream stream;
	GArray *packets;
	guint started;               /* how many packets have been started */
	const struct packet *packet; /* the one being read, or NULL between two */
	const struct stream_plan *plan;
	uint64_t frequency;
	struct decoder decoder;
	struct bytes window;
	int64_t last; /* the latest time known to be good, or SINCE_EVER */
	int64_t earliest;
	int64_t latest; /* with `earliest`, the times that an event of this packet may have */
	bool watch_zeros, went_back;
	const char *failure;  /* why the packet was not read to its end */
	uint64_t usual_until; /* the bit up to which a usual event may start */
	struct event *batch;  /* BATCH of them, once the fast path is used */
};

static const struct packet *packet_at(const struct direct *direct, guint index)
{
	return index < direct->packets->len ? &g_array_index(direct->packets, struct packet, index)
					    : NULL;
}

static int64_t to_ns(const struct packet *packet, int64_t cycles)
{
	return cycles == NONE ? NONE
			      : cycles_to_ns(stream_frequency(packet->stream), (uint64_t)cycles);
}

/* The time from which the stream has good data again after the current packet. */
static int64_t resumes_at(const struct direct *direct)
{
	const struct packet *next = packet_at(direct, direct->started);

	return next ? MAX(to_ns(next, next->begin), direct->last) : FOR_EVER;
}

/*
 * Loads the packet from bit `at`, at least `least` bytes if it has them. False if that adds none.
 */
static bool load(struct direct *direct, uint64_t at, size_t least)
{
	const struct packet *packet = direct->packet;
	struct decoder *decoder = &direct->decoder;
	size_t share = WINDOWS_BYTES / direct->stream.intake->streams->len;
	uint64_t first = at / 8, left = (packet->content_bits + 7) / 8 - first;
	size_t len = (size_t)MIN(MAX(CLAMP(share, MIN_WINDOW, MAX_WINDOW), least), left);
	uint64_t old_end = decoder->end;
	int fd = open(packet->file->path, O_RDONLY | O_CLOEXEC);
	uint8_t *data = bytes_reserve(&direct->window, len + DECODE_PADDING);

	len = fd < 0 ? 0 : read_fully(fd, data, len, packet->offset + (int64_t)first);
	if (fd >= 0)
		close(fd);
	memset(data + len, 0, DECODE_PADDING);
	decoder->data = data;
	decoder->first = first * 8;
	decoder->at = at;
	decoder->end = CLAMP((first + len) * 8, at, packet->content_bits);
	direct->stream.intake->bytes_read += (int64_t)(MAX(decoder->end, old_end) - old_end) / 8;
	return decoder->end > old_end;
}

static const char *flaw_text(enum flaw flaw)
{
	switch (flaw) {
	case FLAW_TORN:
		return "the file ends inside a packet";
	case FLAW_CUT:
		return "the file ends before the last packet in its index";
	case FLAW_MAGIC:
		return "a packet's magic number is wrong";
	case FLAW_CPU:
		return "a packet's CPU number is wrong";
	case FLAW_TIME:
		return "a packet's times are out of order";
	default:
		return "some bytes are not a packet";
	}
}

static void report_damage(struct direct *direct, const struct packet *packet, int64_t from,
			  int64_t to, const char *cause)
{
	stream_gap(&direct->stream, GAP_DAMAGED, from, to, "%s: %s", packet->file->name, cause);
}

/* Reports what is missing between two packets. `previous` is NULL before the first. */
static void report_between(struct direct *direct, const struct packet *previous,
			   const struct packet *packet)
{
	int64_t begin = MAX(to_ns(packet, packet->begin), direct->last);
	int64_t missing = previous && packet->sequence != NONE && previous->sequence != NONE
				  ? packet->sequence - previous->sequence - 1
				  : 0;

	if (previous && (direct->failure || previous->after))
		return; /* the previous packet's gap already reaches this far */
	if (packet->before)
		report_damage(direct, packet, direct->last, begin, flaw_text(packet->before));
	else if (!previous)
		stream_begins(&direct->stream, begin);
	else if (previous->folder != packet->folder &&
		 (missing > 0 || (packet->sequence == NONE && begin > direct->last)))
		stream_gap(&direct->stream, GAP_UNRECORDED, direct->last, begin,
			   "between two snapshots or chunks");
	else if (missing > 0)
		stream_lost_packets(&direct->stream, missing, direct->last, begin);
}

static void start_packet(struct direct *direct)
{
	const struct packet *packet = packet_at(direct, direct->started++);
	struct decoder *decoder = &direct->decoder;
	int64_t end = to_ns(packet, packet->end);
	enum decode_status status;

	report_between(direct, direct->started > 1 ? packet - 1 : NULL, packet);
	direct->packet = packet;
	direct->plan = packet->stream;
	direct->frequency = stream_frequency(packet->stream);
	direct->latest =
		end == NONE || end > INT64_MAX - END_SLACK ? INT64_MAX - 2 : end + END_SLACK;
	direct->earliest = packet->begin == NONE || packet->own
				   ? INT64_MIN
				   : to_ns(packet, packet->begin) - BEGIN_SLACK;
	direct->watch_zeros = packet->begin > 0 && packet->stream->event_header;
	direct->went_back = false;
	direct->failure = NULL;
	decoder->end = 0;
	load(direct, 0, 0);
	if (packet_decode_head(decoder, packet->plan, &status) != packet->stream)
		direct->failure = "the file changed or became unreadable";
	if (packet->begin != NONE)
		decoder->clock = (uint64_t)packet->begin;
	if (packet->own >= FLAW_MAGIC) {
		int64_t at = MAX(to_ns(packet, packet->begin), direct->last);

		report_damage(direct, packet, at, at, flaw_text(packet->own));
	}
}

static int64_t count_discarded(const struct packet *previous, const struct packet *packet)
{
	uint64_t mask = packet->discarded_bits < 64 ? (UINT64_C(1) << packet->discarded_bits) - 1
						    : UINT64_MAX;

	/*
	 * If the stream's earlier packets are absent, its first count of lost events belongs to
	 * them.
	 */
	if (packet->discarded == NONE || (!previous && packet->sequence > 0))
		return 0;
	uint64_t count =
		((uint64_t)packet->discarded - (uint64_t)(previous ? previous->discarded : 0)) &
		mask;

	return count > MIN(mask / 2, UINT32_MAX) ? 0 : (int64_t)count;
}

static void finish_packet(struct direct *direct)
{
	const struct packet *packet = g_steal_pointer(&direct->packet);
	int64_t begin = to_ns(packet, packet->begin), end = to_ns(packet, packet->end);
	int64_t lost = count_discarded(direct->started > 1 ? packet - 1 : NULL, packet);

	direct->last = MAX(direct->last, begin);
	if (packet->own == FLAW_TORN)
		direct->failure = flaw_text(FLAW_TORN);
	if (lost)
		stream_lost_events(&direct->stream, lost, direct->last,
				   begin == NONE ? direct->last : begin, end);
	if (direct->failure) {
		report_damage(direct, packet, direct->last, resumes_at(direct), direct->failure);
		return;
	}
	if (direct->started == direct->packets->len && direct->stream.intake->is_followed)
		return;
	if (direct->started == direct->packets->len && !packet->after)
		stream_ends(&direct->stream, direct->last, end);
	/* A packet's end may lie just past the next one's start, and so past its first event. */
	direct->last = MAX(direct->last, MIN(end, resumes_at(direct)));
	if (packet->after)
		report_damage(direct, packet, direct->last, resumes_at(direct),
			      flaw_text(packet->after));
}

static bool register_class(struct direct *direct, struct event_plan *plan)
{
	struct event_class *class = plan_class(direct->packet->plan, plan);

	if (class)
		plan->class = sources_add_class(direct->stream.intake->sources,
						direct->stream.channel, class);
	return class != NULL;
}

static inline enum decode_status decode_event(struct direct *direct, struct event *event)
{
	struct decoder *decoder = &direct->decoder;
	enum decode_status status = decode_header(decoder, direct->plan);

	if (status != DECODE_OK)
		return status;
	uint64_t id = decoder->roles[ROLE_EVENT_CLASS];
	struct event_plan *plan = plan_of_event(direct->plan, id);

	if (G_UNLIKELY(!plan))
		return DECODE_BAD;
	if (G_UNLIKELY(!plan->class) && !register_class(direct, plan))
		return DECODE_TOO_LONG;
	event->class = plan->class;
	return decode_body(decoder, plan, event);
}

/* Whether the window holds enough bytes past the event for zeros_ahead() to check. */
static bool sees_ahead(const struct direct *direct)
{
	const struct decoder *decoder = &direct->decoder;

	return decoder->end - decoder->at >= (uint64_t)ZERO_RUN * 8 ||
	       decoder->end == direct->packet->content_bits;
}

static inline bool zeros_ahead(const struct direct *direct)
{
	static const uint8_t zeros[ZERO_RUN];
	const struct decoder *decoder = &direct->decoder;
	size_t left = (size_t)(decoder->end - decoder->at) / 8;

	return load_le64(decoder_byte(decoder)) == 0 && direct->watch_zeros && left >= 16 &&
	       memcmp(decoder_byte(decoder), zeros, MIN(left, ZERO_RUN)) == 0;
}

/* Decodes the event at `at` again, with more and more of the packet in the window. */
static enum decode_status decode_across(struct direct *direct, struct event *event, uint64_t at,
					uint64_t clock)
{
	enum decode_status status = DECODE_SHORT;

	while (status == DECODE_SHORT || (status == DECODE_OK && !sees_ahead(direct))) {
		size_t held = (size_t)(direct->decoder.end - at) / 8;

		if (held > (size_t)EVENT_MAX_SIZE * 2)
			return DECODE_TOO_LONG;
		if (!load(direct, at, held * 2 + ZERO_RUN))
			return DECODE_SHORT;
		direct->decoder.clock = clock;
		status = decode_event(direct, event);
	}
	return status;
}

static const char *status_text(const struct direct *direct, enum decode_status status)
{
	if (status == DECODE_TOO_LONG)
		return "an event is past the length limit of 16 MiB";
	if (status == DECODE_BAD)
		return "an event is not one that the metadata declares";
	return direct->decoder.end < direct->packet->content_bits
		       ? "the file shrank while it was read"
		       : "an event runs past the end of its packet";
}

static bool give_up(struct direct *direct, const char *cause)
{
	direct->failure = cause;
	return false;
}

/* An event out of order is kept, and the merge moves it to its place. */
static void note_time_went_back(struct direct *direct)
{
	if (!direct->went_back)
		report_damage(direct, direct->packet, direct->last, direct->last,
			      "time goes backwards");
	direct->went_back = true;
}

static inline bool read_event(struct direct *direct, struct event *event)
{
	struct decoder *decoder = &direct->decoder;
	uint64_t at = decoder->at, clock = decoder->clock;

	if (G_UNLIKELY(direct->failure) || at >= direct->packet->content_bits)
		return false;
	if (G_UNLIKELY(zeros_ahead(direct)))
		return give_up(direct, "a packet holds a run of zeros");
	enum decode_status status = decode_event(direct, event);

	if (G_UNLIKELY(status == DECODE_SHORT || (status == DECODE_OK && !sees_ahead(direct))))
		status = decode_across(direct, event, at, clock);
	if (G_UNLIKELY(status == DECODE_SHORT && direct->packet->content_bits - at < 8))
		return false; /* padding to a whole byte */
	if (G_UNLIKELY(status != DECODE_OK || decoder->at == at))
		return give_up(direct, status_text(direct, status));
	/* The zeros may have begun inside this event. */
	if (G_UNLIKELY(zeros_ahead(direct)) && decoder_byte(decoder)[-1] == 0)
		return give_up(direct, "a packet holds a run of zeros");
	event->ts = cycles_to_ns(direct->frequency, decoder->clock);
	event->cpu = direct->stream.cpu;
	if (G_UNLIKELY(event->ts > direct->latest))
		return give_up(direct, "an event's time is past the end of its packet");
	if (G_UNLIKELY(event->ts < direct->earliest))
		return give_up(direct, "an event's time is before the start of its packet");
	if (G_UNLIKELY(event->ts < direct->last))
		note_time_went_back(direct);
	else
		direct->last = event->ts;
	return true;
}

static void allow_usual_events(struct direct *direct)
{
	const uint64_t margin = (uint64_t)(USUAL_SIZE + ZERO_RUN) * 8;

	if (direct->plan->shape == HEADER_OTHER || direct->frequency != SECOND ||
	    direct->decoder.at % 8 || direct->decoder.end <= margin ||
	    (uint64_t)direct->last != direct->decoder.clock ||
	    !load_le64(decoder_byte(&direct->decoder)))
		return;
	direct->usual_until = direct->decoder.end - margin;
	/* A session may have thousands of streams that are too short to come here. */
	if (!direct->batch)
		direct->batch = g_new(struct event, BATCH);
	if (!direct->plan->shortcuts)
		direct->packet->stream->shortcuts =
			plan_allocate(direct->packet->plan, SHORTCUTS, sizeof(struct shortcut));
}

/*
 * Finds an event's class and size for the fast path. The class is NULL unless the event is
 * verbatim, of a known class, and at most `most` bytes long.
 */
static NEVER_INLINE struct shortcut measure(const struct stream_plan *stream, uint32_t id,
					    const uint8_t *fields, size_t most)
{
	const struct event_plan *plan = plan_of_event(stream, id);

	if (!plan || !plan->is_verbatim)
		return (struct shortcut){ 0 };
	size_t size = plan->runs[0];

	for (uint32_t i = 1; i <= plan->string_count && size <= most; i++)
		size += strnlen((const char *)fields + size, most - size) + 1 + plan->runs[i];

	struct shortcut found = { size <= most ? plan->class : NULL, id, (uint32_t)size };

	if (!plan->string_count)
		stream->shortcuts[id % SHORTCUTS] = found;
	return found;
}

/*
 * The fast path of read_event(). It reads events that have a short header and verbatim fields, lie
 * well inside the window, are in order, and have no run of zeros near. It stops at any other.
 */
static ALWAYS_INLINE struct event *read_usual_events(struct direct *direct, enum header_shape shape)
{
	struct decoder *decoder = &direct->decoder;
	const uint8_t *start = decoder_byte(decoder), *at = start;
	const uint8_t *stop = start + (direct->usual_until - decoder->at) / 8;
	const struct shortcut *shortcuts = direct->plan->shortcuts;
	const uint64_t latest = (uint64_t)direct->latest;
	const int32_t cpu = direct->stream.cpu;
	uint64_t clock = decoder->clock;
	struct event *event = direct->batch;

	for (; event < direct->batch + BATCH && at < stop; event++) {
		struct short_header header = short_header(shape, load_le64(at), clock);
		struct shortcut found = shortcuts[header.id % SHORTCUTS];
		const uint8_t *fields = at + header.bits / 8;

		if (G_UNLIKELY(!header.bits || header.clock > latest))
			break;
		if (found.id != header.id || !found.class)
			found = measure(direct->plan, (uint32_t)header.id, fields,
					USUAL_SIZE - header.bits / 8);
		if (G_UNLIKELY(!found.class || !load_le64(fields + found.size)))
			break;
		clock = header.clock;
		*event = (struct event){ found.class, (int64_t)clock, 0, cpu, found.size, fields };
		at = fields + found.size;
	}
	decoder->at += (uint64_t)(at - start) * 8;
	decoder->clock = clock;
	direct->last = (int64_t)clock;
	return event;
}

static NEVER_INLINE bool read_any_event(struct stream *stream, struct event *event)
{
	struct direct *direct = (struct direct *)stream;

	direct->usual_until = 0;
	for (;;) {
		if (G_LIKELY(direct->packet)) {
			if (G_LIKELY(read_event(direct, event))) {
				allow_usual_events(direct);
				return true;
			}
			finish_packet(direct);
		}
		if (direct->started == direct->packets->len)
			break;
		start_packet(direct);
		progress_beat(stream->intake->progress);
	}
	bytes_clear(&direct->window);
	return false;
}

static bool direct_next(struct stream *stream, struct event *event)
{
	struct direct *direct = (struct direct *)stream;

	if (!stream_has_ready(stream) && direct->decoder.at < direct->usual_until) {
		stream->ready = direct->batch;
		stream->ready_end = direct->plan->shape == HEADER_COMPACT
					    ? read_usual_events(direct, HEADER_COMPACT)
					    : read_usual_events(direct, HEADER_LARGE);
	}
	if (!stream_has_ready(stream))
		return read_any_event(stream, event);
	*event = *stream->ready++;
	return true;
}

static void direct_free(struct stream *stream)
{
	struct direct *direct = (struct direct *)stream;

	g_array_unref(direct->packets);
	decoder_clear(&direct->decoder);
	bytes_clear(&direct->window);
	g_free(direct->batch);
	g_free(direct);
}

/* How many of `later`'s packets `direct` has started, or -1 if `later` lacks the last of those. */
static int started_in(const struct direct *direct, const struct direct *later)
{
	const struct packet *own = packet_at(direct, direct->started - 1);

	for (guint i = later->packets->len; own && i--;) {
		const struct packet *packet = packet_at(later, i);

		if (packet->begin == own->begin && packet->sequence == own->sequence &&
		    packet->content_bits == own->content_bits)
			return (int)i + 1;
	}
	return direct->packets->len || later->packets->len ? -1 : 0;
}

static bool direct_can_extend(const struct stream *stream, const struct stream *later)
{
	const struct direct *direct = (const struct direct *)stream;
	bool has_ended_badly = direct->failure && direct->started == direct->packets->len;

	return !has_ended_badly && started_in(direct, (const struct direct *)later) >= 0;
}

static void direct_extend(struct stream *stream, struct stream *later)
{
	struct direct *direct = (struct direct *)stream, *longer = (struct direct *)later;
	GArray *old = direct->packets;

	direct->started = (guint)started_in(direct, longer);
	direct->packets = longer->packets;
	longer->packets = old;
	stream->expected_end = later->expected_end;

	const struct packet *packet = packet_at(direct, direct->started - 1);

	if (!packet)
		return;
	direct->plan = packet->stream;
	if (direct->packet)
		direct->packet = packet;
	else if (direct->started < direct->packets->len)
		direct->last =
			MAX(direct->last, MIN(to_ns(packet, packet->end), resumes_at(direct)));
}

/* The index of the last packet that begins at or before `ns`, or else 0. */
static guint packet_for(const struct direct *direct, int64_t ns)
{
	guint low = 0;

	for (guint high = direct->packets->len; high - low > 1;) {
		guint middle = low + (high - low) / 2;
		const struct packet *packet = packet_at(direct, middle);

		if (to_ns(packet, packet->begin) <= ns)
			low = middle;
		else
			high = middle;
	}
	return low;
}

/* Within a packet, events are taken to be spread evenly. */
static int64_t direct_bytes_before(const struct stream *stream, int64_t ns)
{
	const struct direct *direct = (const struct direct *)stream;
	const struct packet *packet = packet_at(direct, packet_for(direct, ns));

	if (!packet)
		return 0;
	double begin = (double)to_ns(packet, packet->begin);
	double share = ((double)ns - begin) / MAX((double)to_ns(packet, packet->end) - begin, 1);

	return packet->earlier_bytes +
	       (int64_t)(CLAMP(share, 0, 1) * (double)packet->content_bits) / 8;
}

static bool direct_seek(struct stream *stream, int64_t ns)
{
	struct direct *direct = (struct direct *)stream;
	guint index = packet_for(direct, MAX(ns, INT64_MIN + END_SLACK) - END_SLACK);

	if (index <= direct->started)
		return false;
	direct->started = index;
	direct->packet = NULL;
	direct->failure = NULL;
	direct->usual_until = 0;
	stream->ready = stream->ready_end;
	return true;
}

/* Only packets that say when they begin can be found by time. */
static void allow_seeking(struct direct *direct)
{
	int64_t bytes = 0;

	for (guint i = 0; i < direct->packets->len; i++) {
		struct packet *packet = &g_array_index(direct->packets, struct packet, i);

		if (packet->begin == NONE)
			return;
		packet->earlier_bytes = bytes;
		bytes += (int64_t)(packet->content_bits / 8);
	}
	direct->stream.bytes_before = direct_bytes_before;
	direct->stream.seek = direct_seek;
}

struct stream *direct_stream_new(GArray *packets)
{
	struct direct *direct = g_new0(struct direct, 1);

	direct->stream = (struct stream){ direct_next,
					  direct_free,
					  .cpu = NO_CPU,
					  .expected_end = NONE,
					  .can_extend = direct_can_extend,
					  .extend = direct_extend };
	direct->packets = packets;
	direct->last = SINCE_EVER;
	allow_seeking(direct);
	if (packets->len) {
		const struct packet *last = packet_at(direct, packets->len - 1);

		direct->stream.expected_end = to_ns(last, MAX(last->begin, last->end));
	}
	return &direct->stream;
}
