/* Paints named blocks side by side, as flame charts and users' timelines have them. */
#pragma once

#include "analysis/cells.h"
#include "ui/core/ui_state.h"
#include "ui/term/canvas.h"

/* The same for a name everywhere. */
style_t bars_ink(const char *name);

/* Its first column is a mark, so that neighbours stay apart without colour. */
void bars_paint(struct canvas lane, int from, int to, const char *name, style_t style);

/* One depth of a thread's calls. A column that no one call fills gets a bar. */
void bars_paint_calls(const struct ui_state *ui, struct canvas lane, const struct cell *cells,
		      int count);

/* Marks the columns of a thread's lane in which its program has events. */
void bars_paint_marks(struct canvas lane, const struct cell *cells, int count);
