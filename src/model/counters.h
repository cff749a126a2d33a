/* Values that change over time. Each has a lane; those that the trace measures have records too. */
#pragma once

#include "model/cpus.h"

extern struct tracker counters_tracker;

struct counter {
	struct counter_row row;
	struct lane_builder lane;
	struct interval_info now;
	bool is_dirty;
};

/* The model owns it. Its row may be changed at any time. */
struct counter *counter_new(struct model *model, struct machine *machine, enum counter_kind kind,
			    const char *name);

/* The counter of this name for a CPU, a thread, or with neither the machine. */
struct counter *counter_for(const struct current_event *ev, enum counter_kind kind,
			    const char *name, int64_t cpu, int64_t thread);

/* Sets it, and adds a record. */
void counter_sample(const struct current_event *ev, struct counter *counter, int64_t value);

void counter_set(struct model *model, struct counter *counter, int64_t ts, int64_t value);
void counter_add(struct model *model, struct counter *counter, int64_t ts, int64_t change);

/* For an event whose class has perf counters. */
void counters_on_contexts(const struct current_event *ev);

/* For handlers of kmem:mm_page_alloc, with a tag of 1, and of kmem:mm_page_free, with -1. */
extern const struct field_spec page_alloc_fields[], page_free_fields[];

/* By how much such an event changes the kernel's memory. 0 for an allocation that failed. */
int64_t page_event_bytes(const struct current_event *ev);
