/*
 * Turns the kernel's records into events, whose fields have the names that perf's converter gives.
 */
#include "dialect/contexts.h"
#include "dialect/names.h"
#include "input/formats/perf/reader.h"
#include "input/formats/perf/switches.h"

enum {
	MISC_MODE = 7,
	MODE_KERNEL = 1,
	MISC_DATA = 1 << 13, /* of a mapping; it is also an exec's name, and a switch's leaving */
	MISC_EXEC = MISC_DATA,
	MISC_OUT = MISC_DATA,
	MISC_BUILD_ID = 1 << 14,
	MISC_PREEMPTED = MISC_BUILD_ID,
	MISC_FILTERED = 1 << 15,
};

#define MMAP2_ID_BYTES 24
#define KERNEL_TEXT "[kernel.kallsyms]_text"

static struct tracepoint *tracepoint_of(const struct perf_reader *reader G_GNUC_UNUSED,
					const struct perf_sample *sample G_GNUC_UNUSED)
{
#ifdef HAVE_LIBTRACEEVENT
	if (sample->attr->type == PERF_TYPE_TRACEPOINT && reader->tracing.tracepoints &&
	    scanner_left(&sample->raw) >= COMMON_SIZE)
		return tracepoints_find(reader->tracing.tracepoints, sample->attr->config);
#endif
	return NULL;
}

static void add_number(struct field *layout, const char *name, enum field_kind kind, uint32_t size)
{
	field_add(layout, field_new(name, kind, size));
}

static void lay_out_tracepoint(struct perf_reader *reader, const struct tracepoint *tracepoint,
			       struct field *layout)
{
	add_number(layout, "common_type", FIELD_UNSIGNED, sizeof(uint16_t));
	add_number(layout, "common_flags", FIELD_UNSIGNED, sizeof(uint8_t));
	add_number(layout, "common_preempt_count", FIELD_UNSIGNED, sizeof(uint8_t));
	add_number(layout, "common_pid", FIELD_SIGNED, sizeof(int32_t));
#ifdef HAVE_LIBTRACEEVENT
	tracepoint_lay_out(tracepoint, layout);
#endif
	if (tracepoint->has_old_states)
		recording_declare(reader->recording, OLD_TASK_STATES);
}

static bool has_chain(const struct perf_sample *sample)
{
	return sample->has_chain || sample->attr->type != PERF_TYPE_TRACEPOINT;
}

static uint32_t make_class(struct perf_reader *reader, const struct perf_sample *sample,
			   bool has_name)
{
	const struct tracepoint *tracepoint = tracepoint_of(reader, sample);
	struct field *layout = field_new("", FIELD_STRUCT, 0);
	struct field *ip = field_new("perf_ip", FIELD_UNSIGNED, sizeof(uint64_t));
	g_autofree char *name =
		tracepoint ? g_strconcat(tracepoint->system, ":", tracepoint->name, NULL)
			   : g_strdup(perf_attr_name(sample->attr));

	if (has_name)
		add_number(layout, "procname", FIELD_STRING, 0);
	if (reader->maps->len)
		add_number(layout, "perf_maps", FIELD_STRING, 0);

	uint32_t contexts = layout->children->len;

	ip->hex = true;
	field_add(layout, ip);
	add_number(layout, "perf_tid", FIELD_SIGNED, sizeof(int32_t));
	add_number(layout, "perf_pid", FIELD_SIGNED, sizeof(int32_t));
	add_number(layout, "perf_id", FIELD_UNSIGNED, sizeof(uint64_t));
	add_number(layout, "perf_period", FIELD_UNSIGNED, sizeof(uint64_t));
	if (sample->attr->type != PERF_TYPE_TRACEPOINT)
		add_number(layout, "perf_span", FIELD_SIGNED, sizeof(int32_t));
	else if (!tracepoint)
		reader->recording->caveat =
			"its tracepoints have no fields: the file is cut short "
			"before their formats, or this ttop lacks libtraceevent";
	if (has_chain(sample)) {
		struct field *chain = field_new("perf_callchain", FIELD_LIST, 0);
		struct field *address = field_new("", FIELD_UNSIGNED, sizeof(uint64_t));

		address->hex = true;
		field_add(chain, address);
		add_number(layout, "perf_callchain_size", FIELD_UNSIGNED, sizeof(uint32_t));
		field_add(layout, chain);
	}
	if (tracepoint)
		lay_out_tracepoint(reader, tracepoint, layout);
	return recording_class(reader->recording, event_class_new(name, layout, contexts));
}

static void tell_mappings(struct perf_reader *reader, const struct perf_sample *sample,
			  bool is_kernel)
{
	g_string_truncate(reader->maps, 0);
	if (!is_kernel && has_chain(sample))
		perf_tasks_tell(reader->tasks, sample->pid, (uint64_t)sample->ip, reader->maps);
	for (struct scanner in = sample->chain; scanner_left(&in);) {
		uint64_t address = perf_u64(&reader->attrs, &in);

		if (address >= FIRST_SEPARATOR)
			is_kernel = address != SEPARATOR_USER;
		else if (!is_kernel)
			perf_tasks_tell(reader->tasks, sample->pid, address, reader->maps);
	}
}

/* A sample without a chain gets one of a single frame. */
static void pack_chain(struct perf_reader *reader, const struct perf_sample *sample, bool is_kernel)
{
	size_t count = scanner_left(&sample->chain) / sizeof(uint64_t);

	bytes_little(&reader->packed, count ? count : 2, sizeof(uint32_t));
	bytes_little(&reader->packed, count ? count : 2, sizeof(uint32_t));
	for (struct scanner in = sample->chain; scanner_left(&in);)
		bytes_little(&reader->packed, perf_u64(&reader->attrs, &in), sizeof(uint64_t));
	if (count)
		return;
	bytes_little(&reader->packed, is_kernel ? SEPARATOR_KERNEL : SEPARATOR_USER,
		     sizeof(uint64_t));
	bytes_little(&reader->packed, (uint64_t)sample->ip, sizeof(uint64_t));
}

static void pack_tracepoint(struct perf_reader *reader, const struct tracepoint *tracepoint,
			    const struct perf_sample *sample)
{
	const uint8_t *raw = sample->raw.at;

	bytes_little(&reader->packed, tracepoint->id, sizeof(uint16_t));
	bytes_append(&reader->packed, raw + COMMON_FLAGS_AT, 2);
	bytes_little(&reader->packed,
		     load_number(raw + COMMON_PID_AT, sizeof(int32_t), reader->attrs.is_big_endian),
		     sizeof(int32_t));
#ifdef HAVE_LIBTRACEEVENT
	tracepoint_pack(reader->tracing.tracepoints, tracepoint,
			(struct slice){ (const char *)raw, scanner_left(&sample->raw) },
			&reader->packed);
#endif
	/* The model forgets a process's mappings at this event, which comes after the new ones. */
	if (has_chain(sample) && g_str_equal(tracepoint->name, "sched_process_exec"))
		perf_tasks_retell(reader->tasks, sample->pid);
}

static int64_t cpu_of(const struct perf_sample *sample)
{
	return sample->cpu == NONE ? NO_CPU : sample->cpu;
}

static int64_t time_of(struct perf_reader *reader, const struct perf_sample *sample)
{
	if (sample->time != NONE)
		return sample->time;
	recording_lacks_times(reader->recording,
			      "its samples have no times, so they are a millisecond apart");
	return reader->now += MILLISECOND;
}

static bool add_sample(struct perf_reader *reader, struct perf_record record)
{
	struct bytes *out = &reader->packed;
	bool is_kernel = (record.misc & MISC_MODE) == MODE_KERNEL;
	struct perf_sample sample;

	if (!perf_read_sample(&reader->attrs, record.body, &sample))
		return false;
	tell_mappings(reader, &sample, is_kernel);

	const struct tracepoint *tracepoint = tracepoint_of(reader, &sample);
	const char *name = perf_tasks_name(reader->tasks, sample.tid);
	uint32_t *class = &sample.attr->classes[(name != NULL) + 2 * (reader->maps->len > 0)];

	/* All events of a class must have the same fields. */
	if (sample.attr->has_fields != (tracepoint != NULL))
		memset(sample.attr->classes, 0, sizeof sample.attr->classes);
	sample.attr->has_fields = tracepoint != NULL;
	if (G_UNLIKELY(!*class))
		*class = make_class(reader, &sample, name);
	out->len = 0;
	bytes_append(out, name, name ? strlen(name) + 1 : 0);
	bytes_append(out, reader->maps->str, reader->maps->len ? reader->maps->len + 1 : 0);
	bytes_little(out, (uint64_t)sample.ip, sizeof(uint64_t));
	bytes_little(out, (uint64_t)MAX(sample.tid, -1), sizeof(int32_t));
	bytes_little(out, (uint64_t)MAX(sample.pid, -1), sizeof(int32_t));
	bytes_little(out, (uint64_t)MAX(sample.id, 0), sizeof(uint64_t));
	bytes_little(out, (uint64_t)sample.period, sizeof(uint64_t));
	if (sample.attr->type != PERF_TYPE_TRACEPOINT)
		bytes_little(out, (uint64_t)perf_sample_span(&reader->attrs, &sample),
			     sizeof(int32_t));
	if (has_chain(&sample))
		pack_chain(reader, &sample, is_kernel);
	if (tracepoint)
		pack_tracepoint(reader, tracepoint, &sample);
	return recording_add(reader->recording, *class, time_of(reader, &sample), cpu_of(&sample),
			     out);
}

static void add_mapping(struct perf_reader *reader, struct perf_record record)
{
	const struct perf_attrs *attrs = &reader->attrs;
	struct scanner in = record.body;
	int64_t pid = (int32_t)perf_u32(attrs, &in);
	struct perf_mapping mapping = { 0 };

	perf_u32(attrs, &in);
	mapping.start = perf_u64(attrs, &in);
	mapping.size = perf_u64(attrs, &in);
	mapping.offset = perf_u64(attrs, &in);

	const uint8_t *id = record.type == RECORD_MMAP2
				    ? scan_bytes(&in, MMAP2_ID_BYTES + 2 * sizeof(uint32_t))
				    : NULL;
	struct slice path = perf_text(in);

	if (slice_is(path, KERNEL_TEXT))
		reader->kernel_start = mapping.offset;
	if (in.bad || pid < 0 || record.misc & MISC_DATA || slice_starts(path, "//") ||
	    memchr(path.text, '\n', path.len))
		return;
	mapping.path = slice_intern(path);
	mapping.build_id = id && record.misc & MISC_BUILD_ID
				   ? perf_build_id(id + sizeof(uint32_t), id[0])
				   : NULL;
	perf_tasks_map(reader->tasks, pid, mapping);
}

static void follow_task(struct perf_reader *reader, struct perf_record record)
{
	struct scanner in = record.body;
	int64_t ids[4];

	for (size_t i = 0; i < (record.type == RECORD_COMM ? 2 : 4); i++)
		ids[i] = (int32_t)perf_u32(&reader->attrs, &in);
	if (record.type == RECORD_COMM)
		perf_tasks_rename(reader->tasks, ids[1], perf_text(in));
	if (record.type == RECORD_FORK)
		perf_tasks_fork(reader->tasks, ids[1], ids[3], ids[0], ids[2]);
	else if (record.type == RECORD_COMM ? record.misc & MISC_EXEC : ids[0] == ids[2])
		perf_tasks_unmap(reader->tasks, ids[0]);
}

/* At its end perf repeats, with no time, the losses that the kernel has reported already. */
static void add_loss(struct perf_reader *reader, struct perf_record record,
		     const struct perf_sample *trailer)
{
	if (record.type == RECORD_LOST)
		perf_u64(&reader->attrs, &record.body);
	else if (record.misc & MISC_FILTERED || (reader->has_losses && trailer->time <= 0))
		return;
	reader->has_losses |= record.type == RECORD_LOST;
	recording_lose(reader->recording, cpu_of(trailer),
		       (int64_t)(perf_u64(&reader->attrs, &record.body) & FOREVER));
}

static void add_switch(struct perf_reader *reader, struct perf_record record,
		       const struct perf_sample *trailer)
{
	const char *name = perf_tasks_name(reader->tasks, trailer->tid), *next_name = NULL;
	struct perf_switch change = { trailer->tid,
				      trailer->pid,
				      slice_of(name ? name : ""),
				      .is_out = record.misc & MISC_OUT,
				      .is_preempted = record.misc & MISC_PREEMPTED,
				      .next = NONE };

	if (record.type == RECORD_SWITCH_CPU_WIDE && scan_bytes(&record.body, sizeof(int32_t))) {
		change.next = (int32_t)perf_u32(&reader->attrs, &record.body);
		next_name = perf_tasks_name(reader->tasks, change.next);
	}
	change.next_name = slice_of(next_name ? next_name : "");
	perf_add_switch(reader->recording, &change, trailer->time, cpu_of(trailer));
}

void perf_add_record(struct perf_reader *reader, struct perf_record record)
{
	struct perf_sample trailer;

	if (G_LIKELY(record.type == RECORD_SAMPLE)) {
		reader->recording->unread += !add_sample(reader, record);
		return;
	}
	perf_read_trailer(&reader->attrs, record.body, &trailer);
	if (record.type == RECORD_MMAP || record.type == RECORD_MMAP2)
		add_mapping(reader, record);
	else if (record.type == RECORD_COMM || record.type == RECORD_FORK ||
		 record.type == RECORD_EXIT)
		follow_task(reader, record);
	else if (record.type == RECORD_LOST || record.type == RECORD_LOST_SAMPLES)
		add_loss(reader, record, &trailer);
	else if (record.type == RECORD_SWITCH || record.type == RECORD_SWITCH_CPU_WIDE)
		add_switch(reader, record, &trailer);
}
