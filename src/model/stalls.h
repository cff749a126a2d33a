/*
 * Sums a thread's labelled intervals as they are written, so that findings need not read its lane,
 * and so that many short waits add up.
 */
#pragma once

#include "store/writer.h"

/* The sums that one thread still has open. NULL is none. */
struct stall_sums;

/* `interval` has a label, and comes after all that were added before. */
void stalls_add(struct writer *writer, struct stall_sums **sums, const struct thread_row *thread,
		const struct interval *interval);

/* Writes and frees them. */
void stalls_flush(struct writer *writer, struct stall_sums **sums);
