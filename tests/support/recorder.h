/* Writes a trace as LTTng lays it out, for tests and benchmarks. It dies if it cannot write. */
#pragma once

#include "base/bytes.h"

struct recorder_options {
	const char *host, *kernel, *domain; /* NULL for "box", "6.1.0" and "kernel" */
	const char *contexts;               /* fields, as for recorder_declare(), or NULL */
	bool is_big_endian;
	size_t packet_size; /* 0 for 256 KiB */
};

struct recorder;

struct recorder *recorder_new(const char *folder, struct recorder_options options);

/*
 * Returns the id of an event class. `fields` is words such as "i:fd". The letters are i and l for
 * 32 and 64 bits, c for 16 characters, s for a string, a for a sequence of 32-bit integers and y
 * for one of bytes.
 */
int recorder_declare(struct recorder *recorder, const char *name, const char *fields);

/* An event is its start, then each context and field in order. Times rise on each CPU. */
void recorder_event(struct recorder *recorder, int cpu, int64_t ts, int id);
void recorder_int(struct recorder *recorder, int64_t value, size_t size);
void recorder_text(struct recorder *recorder, const char *text, size_t size); /* 0 for a string */

/* Starts a CPU's stream at `ts`. Otherwise it starts at 0. */
void recorder_begin(struct recorder *recorder, int cpu, int64_t ts);

/* Ends a CPU's packet at `ts`, after `lost` more events were dropped. */
void recorder_close_packet(struct recorder *recorder, int cpu, int64_t ts, int64_t lost);

/* Ends every stream just after the last event, writes the metadata, and frees the recorder. */
void recorder_finish(struct recorder *recorder);
