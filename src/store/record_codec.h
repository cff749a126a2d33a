/* Turns a chunk of records into columns of numbers, and back. */
#pragma once

#include "base/parts.h"
#include "store/records.h"

/* Is given the records a few at a time, while they are in the nearest cache. */
struct record_visitor {
	void (*visit)(void *data, const int64_t *records, size_t count); /* may be NULL */
	void *data;
};

/* Appends `count` records, one column after another, so that readers can skip columns. */
void records_encode(enum series series, const int64_t *records, size_t count, struct parts *out,
		    struct record_visitor visitor);

/* Syscalls may leave their times to their events. */
struct event_times {
	/* The time of the event with this number, or NONE. */
	int64_t (*of)(void *data, int64_t number);
	void *data;
};

/*
 * Decodes the columns in `slots`, the times, and any that those need. False if `in` is malformed.
 */
bool records_decode(enum series series, struct scanner *in, uint64_t slots, int64_t *records,
		    size_t count, struct event_times times);
