/* Lines from a thread's lane to the lanes of the threads that it wakes. */
#pragma once

#include "analysis/cells.h"
#include "ui/term/canvas.h"

/* The row on one line of the pane, if it is a single thread's. Else all zeros. */
struct shown_thread {
	int64_t thread;
	const struct cell *cells;
	int count;
};

/*
 * `shown` has an entry for each line of `lanes`. The lines of the thread `current` come first, and
 * the others' only where they are few.
 */
void wake_lines_draw(struct canvas lanes, const struct shown_thread *shown, int64_t current);
