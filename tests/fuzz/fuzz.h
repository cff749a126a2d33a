/* What the fuzz targets share with the programs that seed and replay them. */
#pragma once

#include "base/base.h"

/* The packet target's input is a whole trace: its metadata, then each stream, with this between. */
#define FILE_SEPARATOR "<next file>"

/* The first byte of the store target's input. */
enum chunk_kind {
	CHUNK_EVENTS,
	CHUNK_OF_RECORDS,
	CHUNK_LANE,
	CHUNK_KINDS
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);
