/* Runs a plan's steps over the bytes of a packet, which may be anything. */
#pragma once

#include "input/ctf/plan.h"

/* Reads may touch this many bytes past `end`, so buffers must have them. */
#define DECODE_PADDING 16

enum decode_status {
	DECODE_OK,
	DECODE_SHORT,    /* it goes on past `end` */
	DECODE_BAD,      /* it contradicts the metadata */
	DECODE_TOO_LONG, /* past EVENT_MAX_SIZE */
};

struct decoder {
	const uint8_t *data; /* holds the packet from bit `first`, a multiple of 8, to bit `end` */
	uint64_t first, at, end;

	uint64_t clock;                /* in cycles */
	uint64_t roles[ROLE_COUNT];    /* the last value of each */
	uint8_t role_bits[ROLE_COUNT]; /* its width, or 0 if there was none */
	uint64_t *registers;
	size_t register_count;
	struct bytes out; /* what was decoded, packed as event/field.h says */
	size_t work;
};

/* A decoder starts as zeros. This gives it the registers for a plan. */
void decoder_prepare(struct decoder *decoder, const struct plan *plan);
void decoder_clear(struct decoder *decoder);

/* Decodes one scope, which may be NULL, and appends it to `out`. */
enum decode_status decode_scope(struct decoder *decoder, const struct step *scope);

/*
 * Extends a timestamp that has only the clock's low bits. If they went down, the clock has wrapped.
 */
static inline uint64_t advance_clock(uint64_t clock, uint64_t low, uint32_t bits)
{
	uint64_t mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;

	return clock + ((low - clock) & mask);
}

static inline const uint8_t *decoder_byte(const struct decoder *decoder)
{
	return decoder->data + (decoder->at - decoder->first) / 8;
}

/* The usual form of one of LTTng's headers. `bits` is 0 if the word starts the other form. */
struct short_header {
	uint64_t id, clock;
	uint32_t bits;
};

static inline struct short_header short_header_of(uint32_t id_bits, uint32_t clock_bits,
						  uint64_t word, uint64_t clock)
{
	uint64_t highest = (UINT64_C(1) << id_bits) - 1, id = word & highest;

	return (struct short_header){ id, advance_clock(clock, word >> id_bits, clock_bits),
				      id == highest ? 0 : id_bits + clock_bits };
}

static inline struct short_header short_header(enum header_shape shape, uint64_t word,
					       uint64_t clock)
{
	return shape == HEADER_COMPACT ? short_header_of(5, 27, word, clock)
				       : short_header_of(16, 32, word, clock);
}

/* Decodes an event's header, which leaves `clock` and roles[ROLE_EVENT_CLASS] set. */
static inline enum decode_status decode_header(struct decoder *decoder,
					       const struct stream_plan *stream)
{
	if (stream->shape != HEADER_OTHER && decoder->at % 8 == 0 &&
	    decoder->end - decoder->at >= 48) {
		struct short_header header = short_header(
			stream->shape, load_le64(decoder_byte(decoder)), decoder->clock);

		if (header.bits) {
			decoder->roles[ROLE_EVENT_CLASS] = header.id;
			decoder->clock = header.clock;
			decoder->at += header.bits;
			return DECODE_OK;
		}
	}
	decoder->out.len = decoder->work = 0;
	return decode_scope(decoder, stream->event_header);
}

enum decode_status decode_fields(struct decoder *decoder, const struct event_plan *plan,
				 struct event *event);

/* Sets the event's data, which stays valid until the decoder or its bytes next change. */
static inline enum decode_status decode_body(struct decoder *decoder, const struct event_plan *plan,
					     struct event *event)
{
	if (!plan->is_verbatim || decoder->at % 8)
		return decode_fields(decoder, plan, event);
	const uint8_t *start = decoder_byte(decoder);
	size_t left = (size_t)(decoder->end - decoder->at) / 8, size = plan->runs[0];

	for (uint32_t i = 1; i <= plan->string_count; i++) {
		const uint8_t *zero = size < left ? memchr(start + size, 0, left - size) : NULL;

		if (!zero)
			return DECODE_SHORT;
		size = (size_t)(zero + 1 - start) + plan->runs[i];
	}
	if (size > left)
		return DECODE_SHORT;
	event->data = start;
	event->size = (uint32_t)size;
	decoder->at += size * 8;
	return size > EVENT_MAX_SIZE ? DECODE_TOO_LONG : DECODE_OK;
}
