/* What a trace cannot answer, and how to record one that can. */
#pragma once

#include "query/table.h"

/* Appends a line for each thing that the trace cannot answer, with what would record it. */
void doctor_list(GString *out, const struct catalog *catalog);

/* Two lines: the events that are missing for `subjects`, and the command. NULL if none are. */
char *doctor_explain(const struct catalog *catalog, unsigned subjects);

/* The same for what a table needs. */
char *doctor_explain_table(const struct catalog *catalog, const struct table *table);

/*
 * The causes that the trace has the events for; and the others, with the commands that record
 * theirs. Each is NULL if there are none. The caller frees it.
 */
char *doctor_checked(const struct catalog *catalog);
char *doctor_unchecked(const struct catalog *catalog);
