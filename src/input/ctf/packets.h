/* Finds the packets of a stream file, and the damage between them. */
#pragma once

#include "base/progress.h"
#include "input/ctf/decode.h"
#include "input/discover.h"

/* Why something is missing. */
enum flaw {
	FLAW_NONE,
	FLAW_TORN,    /* the file ends inside the packet */
	FLAW_CUT,     /* the index lists packets past the end of the file */
	FLAW_GARBAGE, /* bytes that are no packet */
	FLAW_MAGIC,   /* the magic number is wrong, but the rest holds */
	FLAW_TIME,    /* its start or end made no sense, and was replaced */
	FLAW_CPU,     /* so did its CPU */
};

/* Values that the trace does not record are NONE. */
struct packet {
	const struct trace_file *file;
	const struct trace_folder *folder;
	struct plan *plan;
	struct stream_plan *stream;
	int64_t offset, size;  /* in bytes */
	int64_t earlier_bytes; /* of content in its stream; the direct reader sets this */
	uint64_t content_bits;
	int64_t begin, end; /* in cycles */
	int64_t instance, sequence, discarded;
	int32_t cpu;
	uint8_t discarded_bits;
	bool has_cpu; /* the field is there, though its value may be no CPU's */
	enum flaw own, before, after;
};

enum file_verdict {
	FILE_STREAM,
	FILE_EMPTY,
	FILE_STRAY,
	FILE_CRASH_BUFFER, /* one of the tracer's ring buffers, which lttng-crash can read */
	FILE_UNREADABLE,   /* errno says why */
};

/* Appends the file's packets to `packets`, in the file's order. */
enum file_verdict packets_scan(const struct trace_folder *folder, const struct trace_file *file,
			       struct plan *plan, GArray *packets, struct progress *progress);

/* Decodes a packet's header and context, from bit 0. NULL unless *status is DECODE_OK. */
struct stream_plan *packet_decode_head(struct decoder *decoder, const struct plan *plan,
				       enum decode_status *status);

/* Reads until `len` bytes or the end of the file. */
size_t read_fully(int fd, void *buffer, size_t len, int64_t offset);

/* Whether LTTng's index of this file, which need not exist, lists a packet at `offset`. */
bool index_lists_packet(const char *folder, const char *name, int64_t offset);
