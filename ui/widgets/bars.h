/* Paints named bars side by side, for flame charts and users' timelines. */
#pragma once

#include "analysis/cells.h"
#include "ui/core/ui_state.h"
#include "ui/term/canvas.h"

/* The colour of a name, which is the same in every view. */
style_t bars_ink(const char *name);

/* A bar's first column is a mark, so that neighbours can be told apart without colour. */
void bars_paint(struct canvas lane, int from, int to, const char *name, style_t style);

/* Paints one depth of a thread's calls. A column that no single call fills shows its share. */
void bars_paint_calls(const struct ui_state *ui, struct canvas lane, const struct cell *cells,
		      int count);

/* Marks the columns of a thread's lane in which its program has events. */
void bars_paint_marks(struct canvas lane, const struct cell *cells, int count);
