/* Draws one row of a lane list: its heading and its lane. */
#pragma once

#include "ui/term/canvas.h"
#include "ui/timeline/lane_list.h"
#include "ui/widgets/cell_cache.h"

/* The key of a row's cells in the cache. It changes when folding or filtering changes its lanes. */
uint64_t lane_row_cells_key(const struct lane_list *list, const struct lane_row *row);

/* The lane of event marks drawn over a row, or NONE. Its cache key is the row's key plus one. */
int64_t lane_row_marks(const struct lane_list *list, const struct ui_state *ui,
		       const struct lane_row *row);

/* Appends a row's name, without its place in the tree. */
void lane_row_name(const struct lane_list *list, const struct ui_state *ui,
		   const struct lane_row *row, GString *out);

struct row_look {
	bool is_current, has_focus;
	int indent; /* levels of the tree that are left out, to keep deep names readable */
};

void lane_row_draw(const struct lane_list *list, const struct ui_state *ui,
		   const struct cell_cache *cache, const struct lane_row *row, struct row_look look,
		   struct canvas line);
