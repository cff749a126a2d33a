#include "ui/widgets/strip.h"

#include "base/text.h"
#include "tables/list.h"
#include <math.h>

/* Bars stop short of a full block, which would merge with the row above. */
#define BAR_LEVELS 7

struct canvas strip_area(const struct ui_state *ui, struct canvas row)
{
	return canvas_part(row, ui->label_width, 0, ui->columns, 1);
}

gunichar strip_bar(double share)
{
	return share > 0
		       ? u'▁' + (gunichar)CLAMP(lround(MIN(share, 1) * BAR_LEVELS), 1, BAR_LEVELS) -
				 1
		       : ' ';
}

static struct spot spot_for(const struct cell *cell, enum strip_kind kind, int capacity)
{
	static const struct spot states[STATE_COUNT] = {
		[STATE_UNKNOWN] = { UNKNOWN_GLYPH, INK_SLEEP },
		[STATE_USER] = { 0, INK_USER },
		[STATE_SYSCALL] = { 0, INK_KERNEL },
		[STATE_IRQ] = { 0, INK_IRQ },
		[STATE_READY] = { u'▒', INK_READY },
		[STATE_SLEEPING] = { u'─', INK_SLEEP },
		[STATE_DISK_SLEEPING] = { u'═', INK_DISK },
		[STATE_STOPPED] = { u'┄', INK_WARNING },
		[STATE_PARKED] = { u'┄', INK_SLEEP },
		[STATE_IDLE] = { u'─', INK_SLEEP },
	};
	bool is_delayed = cell->leading == STATE_READY || cell->leading == STATE_DISK_SLEEPING;

	if (cell->busy > 0)
		return (struct spot){ strip_bar(cell->busy / (float)capacity),
				      states[is_delayed ? cell->leading : cell->running].style };
	if (cell->is_empty || (kind == STRIP_CPU && cell->leading == STATE_IDLE))
		return (struct spot){ ' ', INK_PLAIN };
	return states[cell->leading];
}

void strip_label(struct canvas lane, int from, int to, const char *text)
{
	int width = text ? canvas_measure(text) : 0, room = to - from - 2;

	if (!width || room < MIN(width, 6))
		return;
	int x = from + 1 + MAX(room - width, 0) / 2;
	struct spot under = *canvas_spot(lane, (from + to) / 2, 0);
	bool is_solid = (under.glyph >= u'▁' && under.glyph <= u'▇') || under.glyph == u'▒';

	canvas_text(canvas_part(lane, x, 0, room, 1), 0, 0, text,
		    under.style | (is_solid ? LOOK_REVERSE : 0));
}

static const char *label_text(const struct ui_state *ui, enum strip_kind kind, uint32_t label)
{
	const struct thread_entry *thread =
		kind == STRIP_CPU ? catalog_thread(ui_catalog(ui), label) : NULL;

	return store_string(ui->store, kind == STRIP_CPU ? (thread ? thread->name : 0) : label);
}

void strip_paint(const struct ui_state *ui, struct canvas lane, enum strip_kind kind,
		 const struct cell *cells, int count, int capacity)
{
	count = MIN(count, lane.width);
	for (int x = 0; x < count; x++) {
		struct spot spot = spot_for(&cells[x], kind, capacity);

		canvas_put(lane, x, 0, spot.glyph, spot.style);
	}
	for (int from = 0, to; from < count; from = to) {
		bool is_even = true;

		for (to = from + 1; to < count && cells[to].label_joins &&
				    (kind == STRIP_CPU || cells[to].leading == cells[from].leading);
		     to++)
			is_even &=
				kind == STRIP_CPU || (cells[to].busy > 0) == (cells[from].busy > 0);
		/* A label must not hide a short run in the middle of a wait. */
		if (cells[from].label && is_even && cells[from].leading != STATE_READY)
			strip_label(lane, from, to, label_text(ui, kind, cells[from].label));
	}
}

void strip_mark_gaps(const struct ui_state *ui, struct canvas lane, int64_t host, int64_t cpu,
		     bool only_unknown)
{
	struct grid grid = ui_grid(ui);
	const struct gap_row *gap;

	for (int64_t id = 0; (gap = catalog_row(ui_catalog(ui), ROWS_GAPS, id)); id++) {
		if (gap->kind == GAP_UNRECORDED || gap->host != host ||
		    (cpu != EVERY_CPU && gap->cpu >= 0 && gap->cpu != cpu) || gap->ts >= grid.to ||
		    gap->ts + gap->dur < grid.from)
			continue;
		int last = MIN(grid_column(grid, gap->ts + MAX(gap->dur - 1, 0)), lane.width - 1);

		for (int x = MAX(grid_column(grid, gap->ts), 0); x <= last; x++)
			if (!only_unknown || canvas_spot(lane, x, 0)->glyph == UNKNOWN_GLYPH)
				canvas_put(lane, x, 0, u'╳', INK_WARNING);
	}
}

#define MAX_BRIEF_STALLS 4

void strip_mark_stalls(const struct ui_state *ui, struct canvas lane, int64_t host, int64_t cpu)
{
	struct grid grid = ui_grid(ui);
	int64_t brief = (grid.to - grid.from) / grid.columns / 2;
	int marks = 0;

	for (guint i = 0; i < ui->stalls->len; i++) {
		const struct clue_record *stall = &g_array_index(ui->stalls, struct clue_record, i);

		/* Those that fill little of their cells must not hide the lane. */
		if (stall->head.dur < brief && marks >= MAX_BRIEF_STALLS)
			break;
		if (stall->head.ts >= grid.to || stall->head.ts + stall->head.dur <= grid.from ||
		    (cpu == EVERY_CPU ? cpu_host(stall->cpu) != host : stall->cpu != cpu))
			continue;

		int first = MAX(grid_column(grid, stall->head.ts), 0),
		    last = grid_column(grid, stall->head.ts + stall->head.dur - 1);

		canvas_fill(canvas_part(lane, first, 0, last - first + 1, 1), '!',
			    INK_WARNING | LOOK_BOLD);
		marks++;
	}
}

void strip_overlay(const struct ui_state *ui, struct canvas lane, bool is_current)
{
	struct grid grid = ui_grid(ui);
	struct range selection = ui->place.selection;
	int x = grid_column(grid, ui->place.cursor);
	struct spot *spot = canvas_spot(lane, x, 0);

	if (spot && (spot->glyph == ' ' || spot->glyph == UNKNOWN_GLYPH || spot->glyph == u'─'))
		canvas_put(lane, x, 0, spot->glyph == u'─' ? u'┼' : u'│',
			   is_current ? INK_PLAIN | LOOK_BOLD : INK_ACCENT);
	else if (spot)
		spot->style = (uint8_t)((spot->style & LOOK_REVERSE) |
					(is_current ? INK_PLAIN | LOOK_BOLD : INK_ACCENT));
	if (range_is_empty(selection))
		return;
	int first = MAX(grid_column(grid, selection.from), 0);

	canvas_add_look(
		canvas_part(lane, first, 0, grid_column(grid, selection.to - 1) - first + 1, 1),
		LOOK_SHADED);
}

void strip_heading(const struct ui_state *ui, struct canvas row, const char *name,
		   const char *number, style_t style, bool is_current, bool has_focus)
{
	struct canvas heading = canvas_part(row, 0, 0, ui->label_width - 1, 1);

	if (is_current) {
		style = has_focus ? INK_ACCENT | LOOK_REVERSE : INK_ACCENT | LOOK_BOLD;
		canvas_fill(heading, ' ', style);
		canvas_put(heading, 0, 0, '>', style);
	}
	int end = *number ? canvas_right(heading, 0, number, is_current ? style : INK_DIM) - 1
			  : heading.width;

	canvas_text(canvas_part(heading, 0, 0, end, 1), 1, 0, name, style);
}

void draw_notice(struct canvas canvas, const char *text)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);

	for (char **paragraph = paragraphs; *paragraph; paragraph++)
		text_wrap(lines, *paragraph, canvas.width - 4, 0);
	for (int y = 0; y < (int)lines->len; y++)
		canvas_text(canvas, 2, y + (canvas.height > (int)lines->len + 1), lines->pdata[y],
			    INK_PLAIN);
}

void draw_hint_line(struct canvas line, const struct legend_entry *legend, const char *hints)
{
	g_auto(GStrv) items = g_strsplit(hints, "  ", -1);
	int x = 1, width = canvas_measure(hints);
	guint count = g_strv_length(items);

	for (; legend && legend->text; legend++) {
		canvas_put(line, x, 0, legend->glyph, legend->ink);
		x = canvas_text(line, x + 2, 0, legend->text, INK_DIM) +
		    (line.width >= 100 ? 2 : 1);
	}
	/* Drop hints until they fit, but keep the last, which opens the help. */
	for (; count > 1 && x + width + 1 > line.width; count--) {
		width -= canvas_measure(items[count - 2]) + 2;
		items[count - 2][0] = '\0';
	}
	x = legend ? MAX(line.width - width - 1, x) : x;
	for (char **item = items; *item; item++) {
		char *space = strchr(*item, ' ');

		if (!space)
			continue;
		*space = '\0';
		x = canvas_text(line, x, 0, *item, INK_ACCENT | LOOK_BOLD);
		x = canvas_text(line, x + 1, 0, space + 1, INK_DIM) + 2;
	}
}
