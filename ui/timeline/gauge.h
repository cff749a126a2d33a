/* A counter's lane: a line chart one row high, scaled to the greatest value in view. */
#pragma once

#include "ui/core/ui_state.h"
#include "ui/term/canvas.h"

void gauge_name(const struct ui_state *ui, const struct counter_row *counter, GString *out);

/* Paints the lane, and appends what a full bar stands for. */
void gauge_paint(const struct ui_state *ui, const struct counter_row *counter,
		 const struct cell *cells, int count, struct canvas lane, GString *scale);

/* Appends its value at the cursor. */
void gauge_describe(const struct ui_state *ui, const struct counter_row *counter,
		    const struct cell *cells, int count, GString *what, GString *why);
