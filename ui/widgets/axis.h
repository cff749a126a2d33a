/* The time axis, and at its left a small chart of the whole trace with the view in brackets. */
#pragma once

#include "ui/term/canvas.h"
#include "ui/widgets/cell_cache.h"

/* `minimap` is a cache of the axis's own. */
void axis_refresh(struct ui_state *ui, struct cell_cache *minimap);
void axis_draw(const struct ui_state *ui, const struct cell_cache *minimap, struct canvas line);

/* Only the ticks, for any grid. */
void axis_draw_ticks(const struct ui_state *ui, struct grid grid, struct canvas lane);
