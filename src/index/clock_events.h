/* The few events that the first pass reads, to fit the clocks of several machines. */
#pragma once

#include "event/sources.h"

enum clock_event_kind {
	CLOCK_OTHER,
	CLOCK_PACKET_IN,
	CLOCK_PACKET_OUT,
	CLOCK_SWITCH, /* its number is the next tid */
	CLOCK_VECTOR, /* the vector */
	CLOCK_VM_ENTRY,
	CLOCK_VM_EXIT,   /* the guest's CPU */
	CLOCK_VM_INJECT, /* the vector */
};

/* For one class. A field is NULL where the class lacks it. */
struct clock_event {
	enum clock_event_kind kind;
	const struct field *number, *tid;
};

struct clock_event clock_event_bind(const struct source *source, const struct event_class *class);
