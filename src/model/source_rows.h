/* Writes down what the events came from, so that a store can stand in for its traces. */
#pragma once

#include "model/binding.h"

/* The trace that describes a host best: its kernel's, if there is one. */
const struct source *source_rows_main_source(const struct sources *sources,
					     const struct host *host);

void source_rows_write_sources(struct model *model);

/* Stores a class's layout. The row itself is written with the counts. */
struct class_row source_rows_write_class(struct model *model, const struct event_class *class);

/* Writes the classes' counts, the warnings and the anomalies. */
void source_rows_write_counts(struct model *model);

/* Puts in the machine's row how its clock was corrected. */
void source_rows_note_clock(struct machine *machine, int64_t start);
