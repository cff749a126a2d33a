/* A file in memory, which takes up little of it as long as it is read from start to end. */
#pragma once

#include "base/bytes.h"

struct mapped_file {
	GMappedFile *file;
	const uint8_t *data;
	size_t size;
	const uint8_t *kept; /* where the pages that may be in memory begin */
};

bool mapped_file_open(struct mapped_file *mapped, const char *path, GError **error);
void mapped_file_close(struct mapped_file *mapped);

/* From `offset` to the end. It is `bad` if there is no such place. */
struct scanner mapped_file_from(const struct mapped_file *mapped, uint64_t offset);

/* Says that the reader has got to `at`. What came before can still be read, only more slowly. */
void mapped_file_advance(struct mapped_file *mapped, const uint8_t *at);
