/*
 * Fills in the templates of causes and findings.
 *
 * {slot} is replaced by what the slot holds, and {slot|words} by those words if it is empty. A
 * [part] is dropped if a slot directly in it is empty.
 *
 * Of the worst instance:
 *   victim, culprit, peer    threads
 *   other_culprit            the culprit, unless it is the victim
 *   object, call, cpu, dur, ts
 *   stack, culprit_stack     where that thread went to sleep
 *   frames                   the clue's own stack
 *   0:FORM, 1:FORM, 2:FORM   a figure, as time, count, bytes, percent, name, thread or disk_op;
 *                            empty if it is 0, but for a disk_op
 *   if_inferred              no text, but empty unless the evidence is inferred
 * Of the finding:
 *   count, total, span, from
 *   again                    "; 3 times in all"; no text for one instance
 *   repeats                  "; the worst of 3, 12 ms in all"; no text for one instance
 */
#pragma once

#include "analysis/findings/finding.h"

/* Appends to `out`, and returns whether it knows the slot. It is asked first. */
typedef bool (*slot_filler)(GString *out, struct store *store, const struct finding *finding,
			    const char *slot);

/* `extra` may be NULL. Text from the trace is appended as it is, and never read as a template. */
void template_fill(GString *out, struct store *store, const char *template,
		   const struct finding *finding, slot_filler extra);

/* The same for a template about one instance. */
void template_fill_instance(GString *out, struct store *store, const char *template,
			    const struct instance *instance);
