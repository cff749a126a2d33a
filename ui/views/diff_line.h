/* One row of a difference, in as many columns as the line has room for. */
#pragma once

#include "analysis/diff/diff_row.h"
#include "ui/term/canvas.h"

void diff_line_draw_titles(struct canvas line);
void diff_line_draw(struct canvas line, const struct diff_row *row, bool is_current,
		    bool has_focus);
