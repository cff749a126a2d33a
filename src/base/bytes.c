#include "base/bytes.h"

void bytes_grow(struct bytes *bytes, size_t more)
{
	bytes->capacity = MAX(bytes->capacity * 2, bytes->len + more + 16);
	bytes->data = g_realloc(bytes->data, bytes->capacity);
}

void bytes_clear(struct bytes *bytes)
{
	g_free(bytes->data);
	*bytes = (struct bytes){ 0 };
}

struct varint read_varint_slowly(const uint8_t *at, const uint8_t *end)
{
	uint8_t padded[VARINT_MAX] = { 0 };
	size_t left = MIN((size_t)(end - at), VARINT_MAX);

	memcpy(padded, at, left);
	struct varint found = padded[0] == UINT8_MAX
				      ? (struct varint){ load_le64(padded + 1), VARINT_MAX }
				      : varint_in_word(load_le64(padded));

	return found.len <= left ? found : (struct varint){ 0 };
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t len)
{
	const uint8_t *at = data;
	uint64_t hash = hash_step(seed, len);
	uint64_t tail = 0;
	bool is_long = len >= 8;

	for (; len >= 8; at += 8, len -= 8)
		hash = hash_step(hash, load_le64(at));
	if (is_long)
		tail = load_le64(at + len - 8);
	while (!is_long && len)
		tail = tail << 8 | at[--len];
	return hash_step(hash_step(hash, tail), 0);
}
