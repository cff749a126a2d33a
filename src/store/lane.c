/*
 *   chunk    = time[STATE_COUNT], relabels, label, area (8 bytes), interval..., checksum (4 bytes)
 *   interval = state | evidence << 4 | flags, duration [, mask, the members that changed]
 */
#include "store/lane.h"

enum {
	STATE_BITS = 0x0f,
	EVIDENCE_SHIFT = 4,
	HAS_CHANGES = 1 << 6,
	IS_OPEN = 1 << 7
};
enum {
	NEW_SOURCE = 1,
	NEW_CPU = 2,
	NEW_LABEL = 4,
	NEW_PEER = 8,
	NEW_OBJECT = 16,
	NEW_VALUE = 32,
	NEW_BLAME = 64
};

#define INTERVAL_MAX (11 * VARINT_MAX)

union real_bits {
	double real;
	uint64_t bits;
};

static void add_time(struct lane_totals *totals, const struct interval_info *info, int64_t dur)
{
	totals->time[info->state] = wrapping_add(totals->time[info->state], dur);
	if (info->value)
		totals->area_in_chunk += (double)info->value * (double)dur;
}

static void note_label(struct lane_codec *codec, uint32_t label)
{
	codec->totals.relabels = wrapping_add(codec->totals.relabels, label != codec->label);
	codec->label = label;
}

static void put_header(const struct lane_codec *codec, struct bytes *out)
{
	union real_bits area = { codec->totals.area_before_chunk + codec->totals.area_in_chunk };

	for (size_t i = 0; i < STATE_COUNT; i++)
		bytes_varint(out, (uint64_t)codec->totals.time[i]);
	bytes_varint(out, (uint64_t)codec->totals.relabels);
	bytes_varint(out, codec->label);
	bytes_little(out, area.bits, sizeof area.bits);
}

static NEVER_INLINE uint8_t *put_blame(uint8_t *out, struct blame blame)
{
	*out++ = blame.cause;
	if (!blame.cause)
		return out;
	*out++ = blame.evidence;
	*out++ = blame.proof;
	return put_varint(put_varint(out, blame.object), blame.culprit);
}

/* Writes the mask and the members that differ from `last`, which it brings up to date. */
static ALWAYS_INLINE uint8_t *put_changes(uint8_t *out, const struct interval_info *info,
					  struct interval_info *last)
{
	uint8_t *mask = out++;
	unsigned changes = 0;

	if (info->source != last->source) {
		changes |= NEW_SOURCE;
		*out++ = last->source = info->source;
	}
	if (info->cpu != last->cpu) {
		changes |= NEW_CPU;
		out = put_varint(out, zigzag(last->cpu = info->cpu));
	}
	if (info->label != last->label) {
		changes |= NEW_LABEL;
		out = put_varint(out, last->label = info->label);
	}
	if (info->peer != last->peer) {
		changes |= NEW_PEER;
		out = put_varint(out, last->peer = info->peer);
	}
	if (info->object != last->object) {
		changes |= NEW_OBJECT;
		out = put_varint(out, last->object = info->object);
	}
	if (info->value != last->value) {
		changes |= NEW_VALUE;
		out = put_varint(out, zigzag(wrapping_sub(info->value, last->value)));
		last->value = info->value;
	}
	if (G_UNLIKELY(info->blame.cause | last->blame.cause) &&
	    !blame_equals(&info->blame, &last->blame)) {
		changes |= NEW_BLAME;
		out = put_blame(out, last->blame = info->blame);
	}
	*mask = (uint8_t)changes;
	return changes ? out : mask;
}

/* `head` has room for INTERVAL_MAX bytes. */
static ALWAYS_INLINE uint8_t *put_interval(uint8_t *head, const struct interval_info *info,
					   struct interval_info *last, int64_t dur, unsigned flags)
{
	uint8_t *changes = put_long_varint(head + 1, (uint64_t)dur);
	uint8_t *end = put_changes(changes, info, last);

	*head = (uint8_t)(info->state | (unsigned)info->evidence << EVIDENCE_SHIFT | flags |
			  (end > changes ? HAS_CHANGES : 0));
	return end;
}

static void begin_chunk(struct lane_builder *lane)
{
	struct lane_totals *totals = &lane->codec.totals;

	put_header(&lane->codec, &lane->chunk);
	memset(lane->codec.last, 0, sizeof lane->codec.last);
	totals->area_before_chunk += totals->area_in_chunk;
	totals->area_in_chunk = 0;
	lane->start = lane->end;
}

static ALWAYS_INLINE void append(struct lane_builder *restrict lane,
				 const struct interval_info *restrict info, int64_t until)
{
	int64_t dur = until - lane->end;

	lane->end = until;
	note_label(&lane->codec, info->label);
	add_time(&lane->codec.totals, info, dur);
	bytes_commit(&lane->chunk, put_interval(lane->chunk.data + lane->chunk.len, info,
						&lane->codec.last[info->state], dur, 0));
}

static NEVER_INLINE void make_room_and_append(struct lane_builder *lane,
					      const struct interval_info *info, int64_t until)
{
	if (!lane->chunk.len)
		begin_chunk(lane);
	bytes_reserve(&lane->chunk, INTERVAL_MAX);
	append(lane, info, until);
}

void lane_append(struct lane_builder *restrict lane, const struct interval_info *restrict info,
		 int64_t until)
{
	if (G_LIKELY(lane->chunk.len && lane->chunk.capacity - lane->chunk.len > INTERVAL_MAX))
		append(lane, info, until);
	else
		make_room_and_append(lane, info, until);
}

static uint32_t checksum(int64_t id, int64_t start, const uint8_t *data, size_t len)
{
	return (uint32_t)hash_bytes(hash_step((uint64_t)id, (uint64_t)start), data, len);
}

void lane_seal(const struct lane_builder *lane, const struct interval_info *open, struct bytes *out)
{
	bool is_new = !lane->chunk.len;
	struct interval_info last =
		open && !is_new ? lane->codec.last[open->state] : (struct interval_info){ 0 };
	size_t from = out->len;

	if (is_new)
		put_header(&lane->codec, out);
	else
		bytes_append(out, lane->chunk.data, lane->chunk.len);
	if (open)
		bytes_commit(out, put_interval(bytes_reserve(out, INTERVAL_MAX), open, &last, 0,
					       IS_OPEN));
	bytes_little(out,
		     checksum(lane->id, is_new ? lane->end : lane->start, out->data + from,
			      out->len - from),
		     sizeof(uint32_t));
}

bool lane_decoder_start(struct lane_decoder *decoder, int64_t id, int64_t start,
			struct scanner chunk, int64_t open_until)
{
	struct lane_totals *totals = &decoder->codec.totals;

	if (chunk.end - chunk.at < (ptrdiff_t)sizeof(uint32_t) || start < 0 || start > FOREVER)
		return false;
	chunk.end -= sizeof(uint32_t);
	if (checksum(id, start, chunk.at, (size_t)(chunk.end - chunk.at)) != load_le32(chunk.end))
		return false;
	*decoder = (struct lane_decoder){ .interval = { start, start, { 0 } },
					  .open_until = open_until };
	for (size_t i = 0; i < STATE_COUNT; i++)
		totals->time[i] = (int64_t)(scan_varint(&chunk) % FOREVER);
	totals->relabels = (int64_t)scan_varint(&chunk);
	decoder->codec.label = (uint32_t)scan_varint(&chunk);
	const uint8_t *area = scan_bytes(&chunk, sizeof(double));

	if (chunk.bad)
		return false;
	totals->area_before_chunk = (union real_bits){ .bits = load_le64(area) }.real;
	decoder->in = chunk;
	return true;
}

/* With `is_safe`, a whole interval is known to be left, and the scanner's end is not looked at. */
static ALWAYS_INLINE uint64_t scan_number(struct scanner *in, bool is_safe)
{
	if (!is_safe || G_UNLIKELY(*in->at == UINT8_MAX))
		return scan_varint(in);

	struct varint found = varint_in_word(load_le64(in->at));

	in->at += found.len;
	return found.value;
}

static ALWAYS_INLINE struct blame scan_blame(struct scanner *in)
{
	struct blame blame = { (uint8_t)scan_byte(in) };

	if (blame.cause) {
		unsigned evidence = scan_byte(in);

		blame.evidence = (uint8_t)MIN(evidence, EVIDENCE_UNKNOWN);
		blame.proof = (uint8_t)scan_byte(in);
		blame.object = (uint32_t)scan_varint(in);
		blame.culprit = (uint32_t)scan_varint(in);
	}
	return blame;
}

static ALWAYS_INLINE void scan_changes(struct scanner *in, struct interval_info *info, bool is_safe)
{
	unsigned mask = is_safe ? *in->at++ : scan_byte(in);

	if (mask & NEW_SOURCE)
		info->source = (uint8_t)(scan_byte(in) % WAKE_SOURCES);
	if (mask & NEW_CPU)
		info->cpu = (int32_t)unzigzag(scan_number(in, is_safe));
	if (mask & NEW_LABEL)
		info->label = (uint32_t)scan_number(in, is_safe);
	if (mask & NEW_PEER)
		info->peer = (uint32_t)scan_number(in, is_safe);
	if (mask & NEW_OBJECT)
		info->object = (uint32_t)scan_number(in, is_safe);
	if (mask & NEW_VALUE)
		info->value = wrapping_add(info->value, unzigzag(scan_number(in, is_safe)));
	if (G_UNLIKELY(mask & NEW_BLAME))
		info->blame = scan_blame(in);
}

/* A decoder's place, where the compiler can keep it in registers. */
struct place {
	struct scanner in;
	int64_t start, end;
	const struct interval_info *info;
};

static ALWAYS_INLINE bool step(struct lane_decoder *decoder, struct place *place, bool is_safe)
{
	struct lane_codec *codec = &decoder->codec;
	unsigned head = *place->in.at++;
	uint64_t dur = scan_number(&place->in, is_safe);

	if (G_UNLIKELY(head & IS_OPEN))
		dur = (uint64_t)MAX(decoder->open_until - place->end, 0);
	if (G_UNLIKELY((head & STATE_BITS) >= STATE_COUNT ||
		       dur > (uint64_t)(FOREVER - place->end))) {
		place->in.bad = true;
		return false;
	}
	struct interval_info *next = &codec->last[head & STATE_BITS];

	add_time(&codec->totals, place->info, place->end - place->start);
	next->state = (uint8_t)(head & STATE_BITS);
	next->evidence = (uint8_t)MIN(head >> EVIDENCE_SHIFT & 3, EVIDENCE_UNKNOWN);
	if (head & HAS_CHANGES)
		scan_changes(&place->in, next, is_safe);
	note_label(codec, next->label);
	place->info = next;
	place->start = place->end;
	place->end += (int64_t)dur;
	return true;
}

static ALWAYS_INLINE bool goes_on(const struct place *place, int64_t ts, unsigned states)
{
	return (place->end <= ts &&
		(states == UINT_MAX || states & state_bit(place->info->state))) ||
	       place->end == place->start;
}

static ALWAYS_INLINE void walk(struct lane_decoder *decoder, int64_t ts, unsigned states)
{
	struct place place = { decoder->in, decoder->interval.ts, decoder->interval.end,
			       &decoder->interval.info };
	bool good = !place.in.bad;

	while (good && goes_on(&place, ts, states) &&
	       place.in.end - place.in.at > (ptrdiff_t)INTERVAL_MAX)
		good = step(decoder, &place, true);
	while (good && goes_on(&place, ts, states) && place.in.at < place.in.end)
		good = step(decoder, &place, false);
	decoder->in = place.in;
	decoder->interval = (struct interval){ place.start, place.end, *place.info };
}

bool lane_decoder_reach(struct lane_decoder *decoder, int64_t ts)
{
	const struct interval *interval = &decoder->interval;

	walk(decoder, ts, UINT_MAX);
	return !decoder->in.bad && interval->end > ts && interval->end > interval->ts;
}

void lane_decoder_skip(struct lane_decoder *decoder, int64_t until, unsigned states)
{
	walk(decoder, until - 1, states);
}

struct lane_totals lane_decoder_totals(const struct lane_decoder *decoder, int64_t ts)
{
	const struct interval *interval = &decoder->interval;
	struct lane_totals totals = decoder->codec.totals;

	add_time(&totals, &interval->info, CLAMP(ts, interval->ts, interval->end) - interval->ts);
	return totals;
}
