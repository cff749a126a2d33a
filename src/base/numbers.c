#include "base/numbers.h"

#define MOST_LOW_BITS 61
/* With up to 7 bits pending, this many more still fit in one word. */
#define WORD_ROOM 56
/* Follows the bits, so that a reader may load a whole word at any of them. */
#define PADDING 8
/* A column's form is chosen by this many of its numbers. */
#define SAMPLES 32

enum form {
	FORM_WIDE,
	FORM_NARROW,
	FORM_SPARSE, /* and all greater numbers */
};

struct bit_writer {
	uint8_t *at;
	uint64_t pending;
	unsigned count;
};

static inline void put_bits(struct bit_writer *out, uint64_t bits, unsigned count)
{
	out->pending |= bits << out->count;
	out->count += count;
	store_le64(out->at, out->pending);
	out->at += out->count / 8;
	out->pending >>= out->count & ~7U;
	out->count %= 8;
}

static inline unsigned low_bits_of(uint64_t number)
{
	return (unsigned)(63 ^ __builtin_clzll(number | 4)) - 2;
}

static NEVER_INLINE struct bit_writer split_one(struct bit_writer out, uint64_t number,
						uint8_t *token)
{
	unsigned low = low_bits_of(number);
	uint64_t high = number >> low, rest = number ^ high << low;

	*token = (uint8_t)(low * 4 + high);
	put_bits(&out, (uint32_t)rest, MIN(low, 32));
	put_bits(&out, rest >> 32, low - MIN(low, 32));
	return out;
}

/* Two numbers mostly fit in one word. Returns where the bits end. */
static uint8_t *split(const uint64_t *numbers, size_t count, uint8_t *tokens)
{
	struct bit_writer out = { tokens + count };

	for (size_t i = 0; i + 1 < count; i += 2) {
		uint64_t a = numbers[i], b = numbers[i + 1];

		if (G_UNLIKELY((a | b) >> WORD_ROOM / 2)) {
			out = split_one(split_one(out, a, tokens + i), b, tokens + i + 1);
			continue;
		}

		unsigned low_a = low_bits_of(a), low_b = low_bits_of(b);
		uint64_t high_a = a >> low_a, high_b = b >> low_b;

		tokens[i] = (uint8_t)(low_a * 4 + high_a);
		tokens[i + 1] = (uint8_t)(low_b * 4 + high_b);
		put_bits(&out, a + ((b - (high_b << low_b) - high_a) << low_a), low_a + low_b);
	}
	if (count % 2)
		out = split_one(out, numbers[count - 1], tokens + count - 1);
	return out.at + (out.count > 0);
}

static void encode_wide(struct parts *out, const uint64_t *numbers, size_t count)
{
	uint8_t *tokens = bytes_reserve(&out->data, sizeof(uint32_t) + count * 9 + PADDING) +
			  sizeof(uint32_t);
	uint8_t *end = split(numbers, count, tokens);
	uint32_t size = GUINT32_TO_LE((uint32_t)(end - tokens - (ptrdiff_t)count));

	memcpy(tokens - sizeof size, &size, sizeof size);
	bytes_commit(&out->data, tokens + count);
	parts_end(out, PART_SYMBOLS);
	store_le64(end, 0);
	bytes_commit(&out->data, end + PADDING);
	parts_end(out, PART_RANDOM);
}

static void encode_narrow(struct parts *out, const uint64_t *numbers, size_t count)
{
	g_autofree uint64_t *wide = g_new(uint64_t, count + 1);
	uint8_t *bytes = bytes_reserve(&out->data, sizeof(uint64_t) + count) + sizeof(uint32_t);
	size_t wide_count = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		uint64_t number = wide[wide_count] = numbers[i];

		wide_count += number >= UINT8_MAX;
		bytes[i] = (uint8_t)MIN(number, UINT8_MAX);
	}

	uint32_t prefix = GUINT32_TO_LE((uint32_t)wide_count);

	memcpy(bytes - sizeof prefix, &prefix, sizeof prefix);
	bytes_commit(&out->data, bytes + count);
	parts_end(out, PART_SYMBOLS);
	if (wide_count)
		encode_wide(out, wide, wide_count);
}

static void encode_sparse(struct parts *out, const uint64_t *numbers, size_t count, uint64_t usual)
{
	g_autofree uint64_t *steps = g_new(uint64_t, 2 * count + 1);
	uint64_t *others = steps + count + 1;
	size_t found = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		steps[found] = i;
		found += numbers[i] != usual;
	}
	for (size_t i = found; i--;) {
		others[i] = numbers[steps[i]];
		steps[i] -= i ? steps[i - 1] : 0;
	}
	bytes_varint(&out->data, FORM_SPARSE + found);
	bytes_varint(&out->data, usual);
	encode_narrow(out, steps, found);
	encode_wide(out, others, found);
}

/* If most samples are the same, Boyer and Moore's vote finds which. */
static enum form choose_form(const uint64_t *numbers, size_t count, uint64_t *usual)
{
	size_t lead = 0, samples = 0, narrow = 0;

	for (size_t i = 0; i < count; i += count / SAMPLES | 1, samples++) {
		*usual = lead ? *usual : numbers[i];
		lead = *usual == numbers[i] ? lead + 1 : lead - 1;
		narrow += numbers[i] < UINT8_MAX;
	}
	return lead > samples / 2 ? FORM_SPARSE : narrow > samples / 2 ? FORM_NARROW : FORM_WIDE;
}

void numbers_encode(struct parts *out, const uint64_t *numbers, size_t count)
{
	if (memcmp(numbers, numbers + 1, (count - 1) * sizeof *numbers) == 0) {
		bytes_varint(&out->data, FORM_SPARSE);
		bytes_varint(&out->data, numbers[0]);
		return;
	}

	uint64_t usual = 0;
	enum form form = choose_form(numbers, count, &usual);

	if (form == FORM_SPARSE) {
		encode_sparse(out, numbers, count, usual);
		return;
	}
	bytes_varint(&out->data, form);
	(form == FORM_NARROW ? encode_narrow : encode_wide)(out, numbers, count);
}

static inline uint64_t bits_at(const uint8_t *bits, size_t at, unsigned count)
{
	return load_le64(bits + at / 8) >> at % 8 & ((UINT64_C(1) << count) - 1);
}

static bool join(const uint8_t *tokens, size_t size, uint64_t *numbers, size_t count)
{
	const uint8_t *bits = tokens + count;
	size_t at = 0;

	for (size_t i = 0; i < count; i++) {
		unsigned low = MAX(tokens[i] / 4U, 1) - 1;

		if (G_UNLIKELY(low > MOST_LOW_BITS || at + low > size * 8))
			return false;
		numbers[i] =
			(uint64_t)(tokens[i] - low * 4) << low |
			(G_LIKELY(low <= WORD_ROOM)
				 ? bits_at(bits, at, low)
				 : bits_at(bits, at, 32) | bits_at(bits, at + 32, low - 32) << 32);
		at += low;
	}
	return (at + 7) / 8 == size;
}

static bool decode_wide(struct scanner *in, uint64_t *numbers, size_t count)
{
	size_t size = (size_t)scan_sized(in, sizeof(uint32_t), false);
	const uint8_t *tokens = scan_bytes(in, (uint64_t)count + size + PADDING);

	return !in->bad && (!numbers || join(tokens, size, numbers, count));
}

static bool decode_narrow(struct scanner *in, uint64_t *numbers, size_t count)
{
	size_t wide_count = (size_t)scan_sized(in, sizeof(uint32_t), false), used = 0;
	const uint8_t *bytes = scan_bytes(in, count);

	if (in->bad || wide_count > count)
		return false;

	g_autofree uint64_t *wide = numbers ? g_new0(uint64_t, wide_count + 1) : NULL;

	if (wide_count && !decode_wide(in, wide, wide_count))
		return false;
	for (size_t i = 0; numbers && i < count && used <= wide_count; i++) {
		numbers[i] = bytes[i] == UINT8_MAX ? wide[used] : bytes[i];
		used += bytes[i] == UINT8_MAX;
	}
	return !numbers || used == wide_count;
}

static bool decode_unusual(struct scanner *in, size_t unusual, uint64_t *numbers, size_t count)
{
	g_autofree uint64_t *steps = numbers ? g_new(uint64_t, 2 * unusual) : NULL;
	uint64_t *others = numbers ? steps + unusual : NULL, place = 0;

	if (!decode_narrow(in, steps, unusual) || !decode_wide(in, others, unusual))
		return false;
	for (size_t i = 0; numbers && i < unusual; i++) {
		place += steps[i];
		if (place >= count)
			return false;
		numbers[place] = others[i];
	}
	return true;
}

bool numbers_decode(struct scanner *in, uint64_t *numbers, size_t count)
{
	uint64_t form = scan_varint(in);

	if (form < FORM_SPARSE)
		return (form == FORM_NARROW ? decode_narrow : decode_wide)(in, numbers, count);

	uint64_t usual = scan_varint(in);

	for (size_t i = 0; numbers && i < count; i++)
		numbers[i] = usual;
	return !in->bad && form - FORM_SPARSE < count &&
	       (form == FORM_SPARSE ||
		decode_unusual(in, (size_t)form - FORM_SPARSE, numbers, count));
}
