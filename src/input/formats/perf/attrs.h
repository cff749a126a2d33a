/* The events that a perf.data was set up to record, and how each lays out its records. */
#pragma once

#include "base/intmap.h"
#include "base/words.h"

struct perf_attr {
	uint32_t type;
	uint64_t config, period, sample_type, read_format;
	bool is_frequency, has_trailer, is_wall_clock;
	char *name; /* or NULL */

	/* For the reader's own use. */
	uint32_t classes[4];
	bool has_fields;
};

struct perf_attrs {
	bool is_big_endian;
	GPtrArray *list;
	struct intmap by_id; /* of places in `list`, plus one */
};

#define PERF_TYPE_TRACEPOINT 2

/* What a record says of itself. What it does not say is NONE. */
struct perf_sample {
	struct perf_attr *attr;
	int64_t id, ip, pid, tid, time, cpu, period;
	struct scanner chain, raw;
	bool has_chain;
};

struct perf_attrs perf_attrs_new(void);
void perf_attrs_clear(struct perf_attrs *attrs);

/* `attr` is a struct perf_event_attr of any size, and `ids` the ids that its records carry. */
void perf_attrs_add(struct perf_attrs *attrs, struct scanner in, struct scanner ids);

/* NULL if no event has this id. */
struct perf_attr *perf_attrs_find(const struct perf_attrs *attrs, uint64_t id);

/* Its own name, or one from its type. The attr keeps it. */
const char *perf_attr_name(struct perf_attr *attr);

/* For how many ns each sample stands, or 0 if this event's samples are not the ones to tell. */
int64_t perf_sample_span(const struct perf_attrs *attrs, const struct perf_sample *sample);

/* Both take a record without its header. The second is for any of the kernel's but a sample. */
bool perf_read_sample(const struct perf_attrs *attrs, struct scanner in,
		      struct perf_sample *sample);
void perf_read_trailer(const struct perf_attrs *attrs, struct scanner in,
		       struct perf_sample *sample);

static inline uint64_t perf_u64(const struct perf_attrs *attrs, struct scanner *in)
{
	return scan_sized(in, sizeof(uint64_t), attrs->is_big_endian);
}

static inline uint32_t perf_u32(const struct perf_attrs *attrs, struct scanner *in)
{
	return (uint32_t)scan_sized(in, sizeof(uint32_t), attrs->is_big_endian);
}

/* What is left, up to any zero byte. */
static inline struct slice perf_text(struct scanner in)
{
	return (struct slice){ (const char *)in.at,
			       strnlen((const char *)in.at, scanner_left(&in)) };
}
