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

uint64_t hash_bytes(uint64_t seed, const void *data, size_t len)
{
	const uint8_t *at = data;
	uint64_t hash = hash_step(seed, len);
	uint8_t tail[8] = { 0 };

	for (; len >= 8; at += 8, len -= 8)
		hash = hash_step(hash, load_le64(at));
	if (len)
		memcpy(tail, at, len);
	return hash_step(hash_step(hash, load_le64(tail)), 0);
}
