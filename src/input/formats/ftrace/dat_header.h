/* All of a trace.dat but its events, in versions 6 and 7. */
#pragma once

#include "base/decompress.h"
#include "input/files/mapping.h"
#include "input/formats/tracing_data.h"

/* The pages of one CPU of one instance. The file may end before they do. */
struct dat_stream {
	int64_t cpu; /* or NONE if the file does not say where each CPU's are */
	uint64_t offset, size;
	size_t page_size;
	bool is_compressed;
};

/* How a guest's time differed from its host's, from one moment on. */
struct time_shift {
	int64_t ts, offset;
};

struct dat_header {
	struct tracing_data tracing;
	enum compression compression;
	GArray *streams;
	char *uname, *clock; /* or NULL */
	bool is_own;         /* ttop recorded it */
	int64_t date;        /* epoch time less the trace's, or 0 */
	int64_t offset;
	uint32_t tsc_multiplier, tsc_shift; /* or zeros */
	GPtrArray *shifts;                  /* for each CPU, an array of struct time_shift */
};

/* Call dat_header_clear() even if this fails. */
bool dat_header_read(struct dat_header *header, const struct mapped_file *file, const char *path,
		     GError **error);
void dat_header_clear(struct dat_header *header);

/* Decompresses what follows its two sizes. False if it is damaged. */
bool dat_decompress(const struct dat_header *header, struct scanner *in, struct bytes *out);

/* A time from a CPU's pages, with the corrections that the header asks for. */
int64_t dat_time(const struct dat_header *header, int64_t cpu, uint64_t raw);
