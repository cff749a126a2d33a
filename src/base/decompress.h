/* Decompresses blocks and streams. */
#pragma once

#include "base/bytes.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_ZLIB,
	COMPRESSION_ZSTD
};

/* Replaces `out` with what `in` holds. False unless that is exactly `size` bytes. */
bool decompress(enum compression compression, struct scanner in, size_t size, struct bytes *out);

/*
 * Gives `take_block` all that a zlib stream holds. False if that refuses, or the stream is damaged.
 */
bool inflate_stream(struct scanner in,
		    bool (*take_block)(void *data, const uint8_t *block, size_t len), void *data);
