/* The detail lines of the timeline: what a row holds at the cursor, in words. */
#pragma once

#include "ui/timeline/lane_list.h"
#include "ui/widgets/cell_cache.h"

/* Appends to the two lines, which are `width` columns wide. `row` may be NULL. */
void lane_row_describe(const struct lane_list *list, const struct ui_state *ui,
		       const struct cell_cache *cache, const struct lane_row *row, int width,
		       GString *what, GString *why);
