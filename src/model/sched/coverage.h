/* What was recorded: gaps, and what they hide of each CPU. */
#pragma once

#include "model/cpus.h"

/* Sets up the CPUs that have streams, and finds what each runs at the start. */
void coverage_start(struct model *model);

/* A gap_listener's functions. `data` is the model. */
void coverage_gap_opens(void *data, const struct gap *gap);
void coverage_gap_closes(void *data, const struct gap *gap);

/* Notices a CPU that an event names but that has no stream. */
void coverage_on_cpu_named(const struct current_event *ev);

/* Writes a gap for each CPU that should have had a stream. */
void coverage_finish(struct model *model, struct machine *machine, int64_t ts);
