#include "base/numbers.h"

#define MOST_LOW_BITS 61
/* With up to 7 bits pending, this many more still fit in one word. */
#define WORD_ROOM 56
/* Follows the bits, so that a reader may load a whole word at any of them. */
#define PADDING 8
/* A column is sparse if at most one number in this many is unusual. */
#define SPARSE 4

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

/* Returns where the bits end. */
static uint8_t *split(const uint64_t *numbers, size_t count, uint8_t *tokens)
{
	struct bit_writer out = { tokens + count };

	for (size_t i = 0; i < count; i++) {
		unsigned low = low_bits_of(numbers[i]);
		uint64_t high = numbers[i] >> low, rest = numbers[i] ^ high << low;

		tokens[i] = (uint8_t)(low * 4 + high);
		if (G_UNLIKELY(low > WORD_ROOM)) {
			put_bits(&out, (uint32_t)rest, 32);
			rest >>= 32;
			low -= 32;
		}
		put_bits(&out, rest, low);
	}
	return out.at + (out.count > 0);
}

static void encode_dense(struct parts *out, const uint64_t *numbers, size_t count)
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

/* The majority of a few samples, by Boyer and Moore's vote. */
static uint64_t guess_usual(const uint64_t *numbers, size_t count)
{
	uint64_t usual = 0;
	size_t lead = 0;

	for (size_t i = 0; i < count; i += count / 32 | 1) {
		usual = lead ? usual : numbers[i];
		lead = usual == numbers[i] ? lead + 1 : lead - 1;
	}
	return usual;
}

/* Lists the places of those that are not `usual`, and gives their count, or more than `most`. */
static size_t find_unusual(const uint64_t *numbers, size_t count, uint64_t usual, uint64_t *places,
			   size_t most)
{
	size_t found = 0;

	for (size_t i = 0; i < count && found <= most; i++) {
		places[found] = i;
		found += numbers[i] != usual;
	}
	return found;
}

void numbers_encode(struct parts *out, const uint64_t *numbers, size_t count)
{
	const size_t most = count / SPARSE;
	g_autofree uint64_t *steps = g_new(uint64_t, 2 * most + 1);
	uint64_t usual = guess_usual(numbers, count), *others = steps + most + 1;
	size_t unusual = find_unusual(numbers, count, usual, steps, most);

	bytes_varint(&out->data, unusual > most ? 0 : unusual + 1);
	if (unusual > most) {
		encode_dense(out, numbers, count);
		return;
	}
	bytes_varint(&out->data, usual);
	if (!unusual)
		return;
	for (size_t i = unusual; i--;) {
		others[i] = numbers[steps[i]];
		steps[i] -= i ? steps[i - 1] : 0;
	}
	encode_dense(out, steps, unusual);
	encode_dense(out, others, unusual);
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

static bool decode_dense(struct scanner *in, uint64_t *numbers, size_t count)
{
	size_t size = (size_t)scan_sized(in, sizeof(uint32_t), false);
	const uint8_t *tokens = scan_bytes(in, (uint64_t)count + size + PADDING);

	return !in->bad && (!numbers || join(tokens, size, numbers, count));
}

static bool decode_unusual(struct scanner *in, size_t unusual, uint64_t *numbers, size_t count)
{
	g_autofree uint64_t *steps = numbers ? g_new(uint64_t, 2 * unusual) : NULL;
	uint64_t *others = numbers ? steps + unusual : NULL, place = 0;

	if (!decode_dense(in, steps, unusual) || !decode_dense(in, others, unusual))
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

	if (!form)
		return decode_dense(in, numbers, count);

	uint64_t usual = scan_varint(in);

	for (size_t i = 0; numbers && i < count; i++)
		numbers[i] = usual;
	return !in->bad && form <= count &&
	       (form == 1 || decode_unusual(in, (size_t)form - 1, numbers, count));
}
