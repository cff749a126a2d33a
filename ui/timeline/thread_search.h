/* Finds a thread by its name, tid or program. */
#pragma once

#include "ui/core/ui_state.h"

/*
 * Makes a match the current thread: the best one if `is_new`, else the next in `direction` (1 or
 * -1). If there is none, it says so and returns false.
 */
bool thread_search(struct ui_state *ui, const char *text, int direction, bool is_new);
