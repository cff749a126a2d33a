#include "base/decompress.h"

#include <zlib.h>
#include <zstd.h>

bool decompress(enum compression compression, struct scanner in, size_t size, struct bytes *out)
{
	uLongf made = size;

	out->len = 0;
	bytes_reserve(out, size);
	if (compression == COMPRESSION_ZSTD)
		made = ZSTD_decompress(out->data, size, in.at, scanner_left(&in));
	else if (uncompress(out->data, &made, in.at, scanner_left(&in)) != Z_OK)
		return false;
	out->len = made == size ? size : 0;
	return made == size;
}
