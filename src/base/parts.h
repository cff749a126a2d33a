/*
 * Bytes that are to be compressed, in parts. Each part is compressed by itself, in the way that
 * suits it, and whoever reads them back sees one run of bytes.
 */
#pragma once

#include "base/bytes.h"

enum part_kind {
	PART_TEXT,    /* it repeats itself in runs of several bytes */
	PART_SYMBOLS, /* some bytes are commoner than others */
	PART_RANDOM,  /* there is nothing to gain */
	PART_KINDS,
};

struct part_end {
	size_t offset;
	enum part_kind kind;
};

#define MAX_PARTS 48

/* All zeros is a valid empty list. Bytes after the last end are text. */
struct parts {
	struct bytes data;
	struct part_end ends[MAX_PARTS];
	size_t count;
};

/* A part has a fixed cost, so a shorter one joins the next. */
#define LEAST_PART 384

/* Makes a part of what was appended to `data` since the last one. */
static inline void parts_end(struct parts *parts, enum part_kind kind)
{
	size_t start = parts->count ? parts->ends[parts->count - 1].offset : 0;

	if (parts->data.len - start >= LEAST_PART && parts->count < MAX_PARTS)
		parts->ends[parts->count++] = (struct part_end){ parts->data.len, kind };
}

static inline void parts_empty(struct parts *parts)
{
	parts->data.len = parts->count = 0;
}
