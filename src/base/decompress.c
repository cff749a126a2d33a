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

bool inflate_stream(struct scanner in,
		    bool (*take_block)(void *data, const uint8_t *block, size_t len), void *data)
{
	uint8_t block[1 << 16];
	z_stream stream = { .next_in = (Bytef *)in.at,
			    .avail_in = (uInt)MIN(scanner_left(&in), UINT32_MAX) };
	int status = inflateInit(&stream);

	while (status == Z_OK) {
		stream.next_out = block;
		stream.avail_out = sizeof block;
		status = inflate(&stream, Z_NO_FLUSH);
		if (!take_block(data, block, sizeof block - stream.avail_out))
			status = Z_ERRNO;
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}
