/* Values that change over time. Each has a lane; those that the trace measures have records too. */
#pragma once

#include "model/world.h"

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

void counters_on_frequency(const struct current_event *ev);
void counters_on_idle(const struct current_event *ev);
void counters_on_pages(const struct current_event *ev);
void counters_on_message(const struct current_event *ev);

/* The perf counters among a class's contexts, or NULL. The caller frees the array. */
GPtrArray *counters_bind(const struct event_class *class);
void counters_on_contexts(const struct current_event *ev);

void counters_save(struct model *model, int64_t ts, bool is_final);
void counter_free(void *counter);

/* Whether anything has been counted besides messages. */
bool counters_have_samples(const struct model *model);
