#include "input/formats/perf/attrs.h"

#define MOST_ATTRS 65536

enum {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_IDENTIFIER = 1 << 16,
};

enum {
	READ_TIMES = 1 | 2,
	READ_EACH = 4 | 16, /* an id, and a count of losses */
	READ_GROUP = 8
};

/* Places among an attr's flags, and in the attr. */
enum {
	FLAG_FREQUENCY = 10,
	FLAG_SAMPLE_ID_ALL = 18,
	FLAG_USE_CLOCKID = 25,
	CLOCKID_AT = 92
};

enum {
	TYPE_HARDWARE,
	TYPE_SOFTWARE
};

static void attr_free(void *attr)
{
	g_free(((struct perf_attr *)attr)->name);
	g_free(attr);
}

struct perf_attrs perf_attrs_new(void)
{
	return (struct perf_attrs){ .list = g_ptr_array_new_with_free_func(attr_free) };
}

void perf_attrs_clear(struct perf_attrs *attrs)
{
	g_ptr_array_unref(attrs->list);
	intmap_clear(&attrs->by_id);
}

/* The flags are a C bit-field, which a big-endian machine fills from the top. */
static bool has_flag(const struct perf_attrs *attrs, uint64_t flags, int place)
{
	return flags >> (attrs->is_big_endian ? 63 - place : place) & 1;
}

void perf_attrs_add(struct perf_attrs *attrs, struct scanner in, struct scanner ids)
{
	struct scanner clock = in;
	struct perf_attr attr = { perf_u32(attrs, &in) };

	perf_u32(attrs, &in);
	attr.config = perf_u64(attrs, &in);
	attr.period = perf_u64(attrs, &in);
	attr.sample_type = perf_u64(attrs, &in);
	attr.read_format = perf_u64(attrs, &in);

	uint64_t flags = perf_u64(attrs, &in);

	if (in.bad || attrs->list->len == MOST_ATTRS)
		return;
	attr.is_frequency = has_flag(attrs, flags, FLAG_FREQUENCY);
	attr.has_trailer = has_flag(attrs, flags, FLAG_SAMPLE_ID_ALL);
	attr.is_wall_clock = has_flag(attrs, flags, FLAG_USE_CLOCKID) &&
			     scan_bytes(&clock, CLOCKID_AT) && perf_u32(attrs, &clock) == 0 &&
			     !clock.bad;
	g_ptr_array_add(attrs->list, g_memdup2(&attr, sizeof attr));
	while (scanner_left(&ids) >= sizeof(uint64_t))
		intmap_set(&attrs->by_id, perf_u64(attrs, &ids), attrs->list->len);
}

struct perf_attr *perf_attrs_find(const struct perf_attrs *attrs, uint64_t id)
{
	uint64_t place = intmap_get(&attrs->by_id, id);

	return place ? attrs->list->pdata[place - 1] : NULL;
}

const char *perf_attr_name(struct perf_attr *attr)
{
	static const char *const names[] = {
		[TYPE_HARDWARE] = "cycles instructions cache-references cache-misses branches "
				  "branch-misses bus-cycles",
		[TYPE_SOFTWARE] =
			"cpu-clock task-clock page-faults context-switches cpu-migrations "
			"minor-faults major-faults",
	};
	const char *list = attr->type < G_N_ELEMENTS(names) ? names[attr->type] : NULL;
	struct slice word;

	for (uint32_t number = 0; !attr->name && next_word(&list, &word); number++)
		if (number == (uint32_t)attr->config)
			attr->name = slice_dup(word);
	if (!attr->name)
		attr->name = g_strdup_printf(
			"%s-%" PRIu64, attr->type == PERF_TYPE_TRACEPOINT ? "tracepoint" : "event",
			attr->config);
	return attr->name;
}

static bool counts_time(const struct perf_attr *attr)
{
	return attr->type == TYPE_SOFTWARE && attr->config <= 1;
}

static bool counts_cycles(const struct perf_attr *attr)
{
	return (attr->type == TYPE_HARDWARE && (uint32_t)attr->config == 0) ||
	       (attr->name && strstr(attr->name, "cycles"));
}

/* A clock tells best, then cycles, and else the first event. A cycle is taken for a nanosecond. */
int64_t perf_sample_span(const struct perf_attrs *attrs, const struct perf_sample *sample)
{
	const struct perf_attr *attr = sample->attr;

	for (guint i = 0; !counts_time(attr) && i < MIN(attrs->list->len, 16); i++) {
		const struct perf_attr *other = attrs->list->pdata[i];

		if (counts_time(other) || (!counts_cycles(attr) &&
					   (counts_cycles(other) || attr != attrs->list->pdata[0])))
			return 0;
	}
	return attr->is_frequency && !counts_time(attr) ? (int64_t)(SECOND / MAX(attr->period, 1))
							: CLAMP(sample->period, 0, SECOND);
}

static int64_t read_if(const struct perf_attrs *attrs, struct scanner *in, uint64_t is_there)
{
	return is_there ? (int64_t)perf_u64(attrs, in) : NONE;
}

static void read_thread(const struct perf_attrs *attrs, struct scanner *in, uint64_t type,
			struct perf_sample *sample)
{
	sample->pid = type & SAMPLE_TID ? (int32_t)perf_u32(attrs, in) : NONE;
	sample->tid = type & SAMPLE_TID ? (int32_t)perf_u32(attrs, in) : NONE;
	sample->time = read_if(attrs, in, type & SAMPLE_TIME);
}

static void read_cpu(const struct perf_attrs *attrs, struct scanner *in, uint64_t type,
		     struct perf_sample *sample)
{
	read_if(attrs, in, type & SAMPLE_ID);
	read_if(attrs, in, type & SAMPLE_STREAM_ID);
	sample->cpu = type & SAMPLE_CPU ? (int32_t)perf_u32(attrs, in) : NONE;
	scan_bytes(in, type & SAMPLE_CPU ? sizeof(uint32_t) : 0);
}

static size_t bytes_for(uint64_t bits)
{
	return (size_t)__builtin_popcountll(bits) * sizeof(uint64_t);
}

/* All of a file's events have their ids in the same place. perf's own records have an id of 0. */
static struct perf_attr *attr_at(const struct perf_attrs *attrs, struct scanner in, size_t offset,
				 struct perf_sample *sample)
{
	struct perf_attr *first = attrs->list->pdata[0];

	sample->id = read_if(attrs, &in,
			     first->sample_type & (SAMPLE_ID | SAMPLE_IDENTIFIER) &&
				     scan_bytes(&in, offset));
	return attrs->list->len == 1 || sample->id == NONE || !sample->id
		       ? first
		       : perf_attrs_find(attrs, (uint64_t)sample->id);
}

static void skip_counts(const struct perf_attrs *attrs, struct scanner *in, uint64_t format)
{
	uint64_t count = format & READ_GROUP ? (uint16_t)perf_u64(attrs, in) : 1;

	scan_bytes(in, bytes_for(format & READ_TIMES) +
			       count * (sizeof(uint64_t) + bytes_for(format & READ_EACH)));
}

bool perf_read_sample(const struct perf_attrs *attrs, struct scanner in, struct perf_sample *sample)
{
	if (!attrs->list->len)
		return false;

	uint64_t type = ((const struct perf_attr *)attrs->list->pdata[0])->sample_type;

	sample->attr = attr_at(
		attrs, in,
		type & SAMPLE_IDENTIFIER
			? 0
			: bytes_for(type & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR)),
		sample);
	if (!sample->attr)
		return false;
	type = sample->attr->sample_type;
	read_if(attrs, &in, type & SAMPLE_IDENTIFIER);
	sample->ip = type & SAMPLE_IP ? (int64_t)perf_u64(attrs, &in) : 0;
	read_thread(attrs, &in, type, sample);
	read_if(attrs, &in, type & SAMPLE_ADDR);
	read_cpu(attrs, &in, type, sample);
	sample->period =
		(int64_t)(type & SAMPLE_PERIOD ? perf_u64(attrs, &in) : sample->attr->period);
	if (type & SAMPLE_READ)
		skip_counts(attrs, &in, sample->attr->read_format);
	sample->has_chain = type & SAMPLE_CALLCHAIN;
	sample->chain = scan_part(
		&in, sample->has_chain ? (uint32_t)perf_u64(attrs, &in) * sizeof(uint64_t) : 0);
	sample->raw = scan_part(&in, type & SAMPLE_RAW ? perf_u32(attrs, &in) : 0);
	return !in.bad;
}

void perf_read_trailer(const struct perf_attrs *attrs, struct scanner in,
		       struct perf_sample *sample)
{
	const struct perf_attr *attr = attrs->list->len ? attrs->list->pdata[0] : NULL;
	uint64_t type = attr && attr->has_trailer ? attr->sample_type : 0;

	if (type & SAMPLE_IDENTIFIER &&
	    (attr = attr_at(attrs, in, scanner_left(&in) - sizeof(uint64_t), sample)))
		type = attr->sample_type;
	type &= SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU |
		SAMPLE_IDENTIFIER;
	if (!scan_bytes(&in, scanner_left(&in) - bytes_for(type)))
		type = 0;
	read_thread(attrs, &in, type, sample);
	read_cpu(attrs, &in, type, sample);
}
