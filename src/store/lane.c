/*
 *   chunk    = time[STATE_COUNT], relabels, label, area (8 bytes), interval..., checksum (4 bytes)
 *   interval = (state * 3 + width) * 8 + change, duration [, label | mask, the members that
 * changed]
 */
#include "store/lane.h"

/* How a duration is stored. */
enum width {
	TWO_BYTES,
	THREE_BYTES,
	VARINT,
	WIDTHS
};

/* The commonest changes from the last interval of the same state need no mask. */
enum change {
	HAS_LABEL = 1,
	VALUE_UP = 2, /* by one */
	VALUE_DOWN = 4,
	HAS_MASK = 6,
	IS_OPEN = 7, /* it has a mask too */
	CHANGES = 8
};

enum {
	NEW_SOURCE = 1,
	NEW_CPU = 2,
	NEW_LABEL = 4,
	NEW_PEER = 8,
	NEW_OBJECT = 16,
	NEW_VALUE = 32,
	NEW_BLAME = 64,
	NEW_EVIDENCE = 128
};

#define INTERVAL_MAX (12 * VARINT_MAX)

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
static NEVER_INLINE uint8_t *put_changes(uint8_t *out, const struct interval_info *info,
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
	if (info->evidence != last->evidence) {
		changes |= NEW_EVIDENCE;
		*out++ = last->evidence = info->evidence;
	}
	*mask = (uint8_t)changes;
	return out;
}

static ALWAYS_INLINE bool needs_mask(const struct interval_info *info,
				     const struct interval_info *last)
{
	return info->evidence != last->evidence || info->source != last->source ||
	       info->cpu != last->cpu || info->peer != last->peer || info->object != last->object ||
	       (G_UNLIKELY(info->blame.cause | last->blame.cause) &&
		!blame_equals(&info->blame, &last->blame));
}

/* `head` has room for INTERVAL_MAX bytes. */
static ALWAYS_INLINE uint8_t *put_interval(uint8_t *head, const struct interval_info *info,
					   struct interval_info *last, int64_t dur, bool is_open)
{
	unsigned width = dur >= 1 << 16;
	uint8_t *out = head + 3 + width;

	store_le64(head + 1, (uint64_t)dur);
	if (G_UNLIKELY(dur >= 1 << 24)) {
		width = VARINT;
		out = put_long_varint(head + 1, (uint64_t)dur);
	}

	unsigned kind = (info->state * WIDTHS + width) * CHANGES;
	uint64_t rise = (uint64_t)info->value - (uint64_t)last->value;

	if (is_open || rise + 1 > 2 || needs_mask(info, last)) {
		*head = (uint8_t)(kind + (is_open ? IS_OPEN : HAS_MASK));
		return put_changes(out, info, last);
	}
	if (rise) {
		kind += rise == 1 ? VALUE_UP : VALUE_DOWN;
		last->value = info->value;
	}
	if (info->label != last->label) {
		kind += HAS_LABEL;
		out = put_varint(out, last->label = info->label);
	}
	*head = (uint8_t)kind;
	return out;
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
						&lane->codec.last[info->state], dur, false));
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
		bytes_commit(out,
			     put_interval(bytes_reserve(out, INTERVAL_MAX), open, &last, 0, true));
	bytes_little(out,
		     checksum(lane->id, is_new ? lane->end : lane->start, out->data + from,
			      out->len - from),
		     sizeof(uint32_t));
}

bool lane_chunk_is_sound(int64_t id, int64_t start, const uint8_t *data, size_t len)
{
	return len >= sizeof(uint32_t) && start >= 0 && start <= FOREVER &&
	       checksum(id, start, data, len - sizeof(uint32_t)) ==
		       load_le32(data + len - sizeof(uint32_t));
}

bool lane_decoder_start(struct lane_decoder *decoder, int64_t id, int64_t start,
			struct scanner chunk, int64_t open_until)
{
	struct lane_totals *totals = &decoder->codec.totals;

	if (!lane_chunk_is_sound(id, start, chunk.at, (size_t)(chunk.end - chunk.at)))
		return false;
	chunk.end -= sizeof(uint32_t);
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
	if (G_UNLIKELY(mask & NEW_EVIDENCE))
		info->evidence = (uint8_t)(scan_byte(in) % (EVIDENCE_UNKNOWN + 1));
}

/* A decoder's place, where the compiler can keep it in registers. */
struct place {
	struct scanner in;
	int64_t start, end;
	const struct interval_info *info;
};

static ALWAYS_INLINE uint64_t scan_duration(struct scanner *in, unsigned width, bool is_safe)
{
	if (G_UNLIKELY(width == VARINT))
		return scan_varint(in);
	if (!is_safe)
		return scan_sized(in, 2 + width, false);

	uint32_t word = load_le32(in->at);

	in->at += 2 + width;
	return word & (UINT32_MAX >> (16 - 8 * width));
}

static ALWAYS_INLINE bool step(struct lane_decoder *decoder, struct place *place, bool is_safe)
{
	struct lane_codec *codec = &decoder->codec;
	unsigned head = *place->in.at++, state = head / (WIDTHS * CHANGES), change = head % CHANGES;
	uint64_t dur = scan_duration(&place->in, head / CHANGES - state * WIDTHS, is_safe);

	if (G_UNLIKELY(change == IS_OPEN))
		dur = (uint64_t)MAX(decoder->open_until - place->end, 0);
	if (G_UNLIKELY(state >= STATE_COUNT || dur > (uint64_t)(FOREVER - place->end))) {
		place->in.bad = true;
		return false;
	}
	struct interval_info *next = &codec->last[state];

	add_time(&codec->totals, place->info, place->end - place->start);
	next->state = (uint8_t)state;
	if (change >= HAS_MASK) {
		scan_changes(&place->in, next, is_safe);
	} else {
		if (change & HAS_LABEL)
			next->label = (uint32_t)scan_number(&place->in, is_safe);
		next->value = wrapping_add(next->value, (int64_t)(change / VALUE_UP % 2) -
								(int64_t)(change / VALUE_DOWN));
	}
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
