/* Byte buffers and variable-length integers, inline because every codec's inner loop is here. */
#pragma once

#include "base/base.h"

#define VARINT_MAX ((size_t)9)

static inline void store_le64(uint8_t *at, uint64_t value)
{
	uint64_t little = GUINT64_TO_LE(value);

	memcpy(at, &little, sizeof little);
}

/* A growing buffer. All zeros is a valid empty one. */
struct bytes {
	uint8_t *data;
	size_t len, capacity;
};

void bytes_grow(struct bytes *bytes, size_t more);
void bytes_clear(struct bytes *bytes);

/* Room for `more` bytes at the end. bytes_commit() then says how far the caller wrote. */
static inline uint8_t *bytes_reserve(struct bytes *bytes, size_t more)
{
	if (G_UNLIKELY(bytes->capacity - bytes->len <= more))
		bytes_grow(bytes, more);
	return bytes->data + bytes->len;
}

static inline void bytes_commit(struct bytes *bytes, const uint8_t *end)
{
	bytes->len = (size_t)(end - bytes->data);
}

static inline void bytes_append(struct bytes *bytes, const void *data, size_t len)
{
	uint8_t *end = bytes_reserve(bytes, len);

	if (len)
		memcpy(end, data, len);
	bytes->len += len;
}

/*
 * A varint of n bytes, up to 8, is little-endian: n - 1 ones, a zero, and 7n bits of the value. A
 * greater value follows a byte of ones. The first byte thus gives the length, and neither writing
 * nor reading needs a loop. `out` has room for VARINT_MAX bytes.
 */
static inline uint8_t *put_long_varint(uint8_t *out, uint64_t value)
{
	if (G_UNLIKELY(value >> 56)) {
		*out = UINT8_MAX;
		store_le64(out + 1, value);
		return out + VARINT_MAX;
	}
	/* How many bytes follow the first, by the highest bit of `odd`. */
	static const uint8_t more[] = { 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2,
					2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5,
					5, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7 };
	uint64_t odd = value * 2 + 1;
	size_t shift = more[63 ^ (unsigned)__builtin_clzll(odd)];

	store_le64(out, (odd << shift) - 1);
	return out + shift + 1;
}

/* The same, and faster where most values are small. */
static inline uint8_t *put_varint(uint8_t *out, uint64_t value)
{
	if (value >= 0x80)
		return put_long_varint(out, value);
	*out = (uint8_t)(value * 2);
	return out + 1;
}

static inline void bytes_varint(struct bytes *bytes, uint64_t value)
{
	bytes_commit(bytes, put_varint(bytes_reserve(bytes, VARINT_MAX), value));
}

/* A length, then that many bytes. */
static inline void bytes_counted(struct bytes *bytes, const void *data, size_t len)
{
	bytes_varint(bytes, len);
	bytes_append(bytes, data, len);
}

/* The low `size` bytes of a value, least significant first. */
static inline void bytes_little(struct bytes *bytes, uint64_t value, size_t size)
{
	store_le64(bytes_reserve(bytes, sizeof value), value);
	bytes->len += size;
}

static inline uint64_t zigzag(int64_t value)
{
	return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t unzigzag(uint64_t value)
{
	return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

/* Encodes a value that may be NONE, so that NONE becomes 0 and its varint stays short. */
static inline uint64_t to_code(int64_t value)
{
	return zigzag(value) + 1;
}

static inline int64_t from_code(uint64_t code)
{
	return unzigzag(code - 1);
}

static inline uint16_t load_le16(const uint8_t *at)
{
	uint16_t value;

	memcpy(&value, at, sizeof value);
	return GUINT16_FROM_LE(value);
}

static inline uint32_t load_le32(const uint8_t *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof value);
	return GUINT32_FROM_LE(value);
}

static inline uint64_t load_le64(const uint8_t *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof value);
	return GUINT64_FROM_LE(value);
}

/* Reads untrusted bytes. Past the end, reads give 0 or NULL and set `bad`. */
struct scanner {
	const uint8_t *at, *end;
	bool bad;
};

static inline struct scanner scanner_over(const void *data, size_t len)
{
	const uint8_t *start = len ? data : "";

	return (struct scanner){ start, start + len, false };
}

static inline uint8_t scan_byte(struct scanner *in)
{
	if (G_LIKELY(in->at < in->end))
		return *in->at++;
	in->bad = true;
	return 0;
}

struct varint {
	uint64_t value;
	size_t len; /* 0 if it does not fit */
};

/* The slow path: for a varint of the greatest length, or one near the end of its buffer. */
struct varint read_varint_slowly(const uint8_t *at, const uint8_t *end);

/* The varint that starts `word`, which is not of the longest kind. */
static inline struct varint varint_in_word(uint64_t word)
{
	unsigned len = (unsigned)__builtin_ctzll(~word) + 1;

	return (struct varint){ word << (64 - 8 * len) >> (64 - 7 * len), len };
}

static inline uint64_t scan_varint(struct scanner *in)
{
	struct varint found;

	if (G_LIKELY(in->end - in->at >= 8 && *in->at != UINT8_MAX)) {
		found = varint_in_word(load_le64(in->at));
	} else {
		found = read_varint_slowly(in->at, in->end);
		in->bad |= !found.len;
	}
	in->at += found.len;
	return found.value;
}

static inline const uint8_t *scan_bytes(struct scanner *in, uint64_t len)
{
	const uint8_t *start = in->at;

	if (len > (uint64_t)(in->end - in->at)) {
		in->bad = true;
		return NULL;
	}
	in->at += len;
	return start;
}

/* An unsigned number of up to 8 bytes, in either order. */
static inline uint64_t load_number(const uint8_t *at, size_t size, bool is_big_endian)
{
	uint64_t value = 0;

	if (G_LIKELY(!is_big_endian && (size == 8 || size == 4)))
		return size == 8 ? load_le64(at) : load_le32(at);
	for (size_t i = 0; i < size; i++)
		value = value << 8 | at[is_big_endian ? i : size - 1 - i];
	return value;
}

static inline uint64_t scan_sized(struct scanner *in, size_t size, bool is_big_endian)
{
	const uint8_t *at = scan_bytes(in, size);

	return at ? load_number(at, size, is_big_endian) : 0;
}

/* Text up to a zero byte, or "" if there is none. */
static inline const char *scan_string(struct scanner *in)
{
	const uint8_t *at =
		scan_bytes(in, strnlen((const char *)in->at, (size_t)(in->end - in->at)) + 1);

	return at ? (const char *)at : "";
}

/* The next `len` bytes, as a scanner of their own. */
static inline struct scanner scan_part(struct scanner *in, uint64_t len)
{
	const uint8_t *start = scan_bytes(in, len);

	return scanner_over(start, start ? (size_t)len : 0);
}

static inline size_t scanner_left(const struct scanner *in)
{
	return (size_t)(in->end - in->at);
}

/* What bytes_counted() wrote, as a scanner of its own. */
static inline struct scanner scan_counted(struct scanner *in)
{
	return scan_part(in, scan_varint(in));
}

/* A fast hash that is the same on every machine, so stores can hold it. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t len);

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * HASH_FACTOR;
	return hash ^ (hash >> 29);
}
