/*
 * The description of a kernel's events with which a trace.dat begins. perf.data has a copy of the
 * same, which it calls tracing data. Each function leaves `in->bad` set if its part is cut short.
 */
#pragma once

#include "dialect/trace_dat.h"
#include "input/formats/tracepoints.h"

struct tracing_data {
	struct tracepoints *tracepoints;
	GHashTable *comms; /* each tid's last name */
	bool is_big_endian;
	size_t long_size; /* the kernel's, once the header info has been read */
	size_t page_size;
};

void tracing_data_init(struct tracing_data *data);
void tracing_data_clear(struct tracing_data *data);

/* Reads from the magic to the page size, and gives the version, which points into `in`. */
const char *tracing_data_read_start(struct tracing_data *data, struct scanner *in);

/* Reads one of the parts from DAT_HEADER_INFO to DAT_CMDLINES, which old files have in order. */
void tracing_data_read_part(struct tracing_data *data, enum dat_option part, struct scanner *in);

static inline uint64_t tracing_data_number(const struct tracing_data *data, struct scanner *in,
					   size_t size)
{
	return scan_sized(in, size, data->is_big_endian);
}
