/* What the parts of the reader of perf.data share. */
#pragma once

#include "input/files/recording.h"
#include "input/formats/perf/attrs.h"
#include "input/formats/perf/tasks.h"
#include "input/formats/tracing_data.h"

enum perf_record_type {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_EXIT = 4,
	RECORD_FORK = 7,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_SWITCH_CPU_WIDE = 15,
	/* The rest are perf's own, and not the kernel's. */
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	RECORD_TYPES = 128,
};

struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct scanner body;
};

struct perf_reader {
	struct recording *recording;
	struct perf_attrs attrs;
	struct perf_tasks *tasks;
	struct tracing_data tracing; /* all zeros until the file gives it */
	struct bytes packed;
	GString *maps;
	int64_t now;
	uint64_t kernel_start; /* the address of _text, or 0 */
	bool has_losses;
};

/*
 * Takes a record's header and body off `in`. False if there is no whole record of any likely type.
 */
bool perf_next_record(const struct perf_attrs *attrs, struct scanner *in,
		      struct perf_record *record);

/* One section of the header, by its bit. */
void perf_read_feature(struct perf_reader *reader, uint64_t feature, struct scanner in);

#define FEATURE_TRACING_DATA 1

/* One of perf's own records that describes the recording. Any other is ignored. */
void perf_read_description(struct perf_reader *reader, struct perf_record record);

/* The id in hexadecimal, interned. */
const char *perf_build_id(const uint8_t *bytes, size_t len);

/*
 * Names kernel addresses from this machine's symbols, if it still runs the kernel that was traced.
 */
void perf_use_own_kallsyms(const struct perf_reader *reader);

/* One of the kernel's records. They must come in order of time. */
void perf_add_record(struct perf_reader *reader, struct perf_record record);
