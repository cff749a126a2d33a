/* Decompresses a block whose size is known. */
#pragma once

#include "base/bytes.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_ZLIB,
	COMPRESSION_ZSTD
};

/* Replaces `out` with what `in` holds. False unless that is exactly `size` bytes. */
bool decompress(enum compression compression, struct scanner in, size_t size, struct bytes *out);
