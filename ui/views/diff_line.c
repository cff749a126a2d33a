#include "ui/views/diff_line.h"

#include "base/text.h"
#include "report/diff_words.h"

#define AMOUNT_WIDTH 10
#define RATIO_WIDTH 7
#define ASPECT_WIDTH 9
#define SUBJECT_WIDTH 24
#define ITEM_WIDTH 48

/* The widths of screen from which there is room for more columns. */
#define SHOWS_VALUES 72
#define SHOWS_ANCESTRY 130

struct cells {
	const char *aspect, *subject, *item, *ancestry;
	struct diff_figures figures;
};

static int put_left(struct canvas line, int x, int width, const char *text, style_t style)
{
	canvas_text(canvas_part(line, x, 0, width - 1, 1), 0, 0, text, style);
	return x + width;
}

static int put_right(struct canvas line, int x, int width, const char *text, style_t style)
{
	canvas_right(canvas_part(line, x, 0, width, 1), 0, text, style);
	return x + width;
}

/* An item such as "write /a/b" keeps its first word and the end of its path. */
static char *fit_item(const char *item, int width)
{
	const char *path = strstr(item, " /");

	return path ? text_elide(item, (size_t)(path + 1 - item), width) : g_strdup(item);
}

static void draw_cells(struct canvas line, const struct cells *cells, style_t style,
		       style_t change_style)
{
	bool has_values = line.width >= SHOWS_VALUES, has_ancestry = line.width >= SHOWS_ANCESTRY;
	int figures = AMOUNT_WIDTH + (has_values ? 2 * AMOUNT_WIDTH + RATIO_WIDTH : 0);
	int names = line.width - 3 - ASPECT_WIDTH - figures;
	int subject = MIN(names / 2, SUBJECT_WIDTH);
	int item = has_ancestry ? MIN((names - subject) / 2, ITEM_WIDTH) : names - subject;
	g_autofree char *fitted = fit_item(cells->item, item);
	int x = put_left(line, 2, ASPECT_WIDTH, cells->aspect, style);

	x = put_left(line, x, subject, cells->subject, style);
	x = put_left(line, x, item + 1, fitted, style) - 1;
	if (has_values) {
		x = put_right(line, x, AMOUNT_WIDTH, cells->figures.before.text, style);
		x = put_right(line, x, AMOUNT_WIDTH, cells->figures.after.text, style);
	}
	x = put_right(line, x, AMOUNT_WIDTH, cells->figures.change.text, change_style);
	if (has_values)
		x = put_right(line, x, RATIO_WIDTH, cells->figures.ratio.text, style);
	if (!has_ancestry || !cells->ancestry)
		return;
	g_autofree char *ancestry = text_elide(cells->ancestry, 0, line.width - x - 3);

	canvas_text(line, x + 2, 0, ancestry, style ? style : INK_DIM);
}

void diff_line_draw_titles(struct canvas line)
{
	static const struct cells titles = {
		"aspect",
		"subject",
		"item",
		"ancestry",
		{ { "before" }, { "after" }, { "change" }, { "ratio" } }
	};

	draw_cells(line, &titles, LOOK_BOLD, LOOK_BOLD);
}

void diff_line_draw(struct canvas line, const struct diff_row *row, bool is_current, bool has_focus)
{
	g_autofree char *subject = diff_subject(row);
	bool is_lit = is_current && has_focus;
	style_t style = is_lit ? INK_ACCENT | LOOK_REVERSE : INK_PLAIN;
	style_t change_style = diff_change(row) > 0 ? INK_WARNING : INK_USER;

	canvas_fill(line, ' ', style);
	canvas_put(line, 0, 0, is_current ? '>' : ' ', style);
	draw_cells(line,
		   &(struct cells){ row->aspect, subject, row->item, row->ancestry,
				    diff_figures(row) },
		   style, is_lit ? style : change_style | LOOK_BOLD);
}
