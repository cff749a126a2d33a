/* What a trace cannot answer, and how to record one that can with the same tracer. */
#pragma once

#include "query/table.h"

/* Appends a heading and a line for each thing that it cannot answer, with what records it. */
void doctor_list(GString *out, struct store *store);

/* Two lines: the events that are missing for `subjects`, and the command. NULL if none are. */
char *doctor_explain(struct store *store, unsigned subjects);

/* The same for what a table needs. */
char *doctor_explain_table(struct store *store, const struct table *table);

/*
 * The causes that the trace has the events for; and the others, with the commands that record
 * theirs. Each is NULL if there are none. The caller frees it.
 */
char *doctor_checked(const struct catalog *catalog);
char *doctor_unchecked(struct store *store);
