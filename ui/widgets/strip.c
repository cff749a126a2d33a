#include "ui/widgets/strip.h"

#include "base/text.h"
#include "report/cell_words.h"
#include "tables/list.h"
#include <math.h>

/* A cell that is this busy has room to say whether that is the kernel or an interrupt. */
#define FULL 0.92
/* More migrations than one in so many columns would hide the lane. */
#define MIGRATION_SPACING 6
#define UNINDEXED_GLYPH u'░'

struct canvas strip_area(const struct ui_state *ui, struct canvas row)
{
	return canvas_part(row, ui->label_width, 0, ui->columns, 1);
}

style_t process_ink(const struct thread_entry *thread)
{
	return ink_for((uint64_t)(thread->pid > 0 ? thread->pid : thread->tid));
}

static struct spot spot_for(const struct cell *cell, enum lane_kind kind, int capacity)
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

	enum state running =
		cell->is_in_kernel && cell->running == STATE_USER ? STATE_SYSCALL : cell->running;
	double share = cell->busy / (double)capacity;

	if (cell->busy > 0)
		return (struct spot){ share < FULL || running == STATE_USER ? bar_glyph(share)
				      : running == STATE_IRQ                ? IRQ_GLYPH
									    : KERNEL_GLYPH,
				      states[is_delayed ? cell->leading : running].style };
	if (cell->is_empty || (kind != LANE_THREAD && cell->leading == STATE_IDLE))
		return (struct spot){ ' ', INK_PLAIN };
	return states[cell->leading];
}

void strip_label(struct canvas lane, int from, int to, const char *text, style_t style)
{
	int width = text ? canvas_measure(text) : 0, room = to - from - 2;

	if (!width || room < MIN(width, 10))
		return;
	canvas_text(canvas_part(lane, from + 1 + MAX(room - width, 0) / 2, 0, room, 1), 0, 0, text,
		    style == INK_SLEEP ? INK_DIM : style);
}

/* A wait's cells may hold brief runs, whose look its label must not take. */
static style_t label_style(const struct cell *cell, int capacity)
{
	struct cell waiting = *cell;

	if (state_is_on_cpu(cell->leading))
		return spot_for(cell, LANE_THREAD, capacity).style | LOOK_REVERSE;
	waiting.busy = 0;
	return spot_for(&waiting, LANE_THREAD, capacity).style;
}

/* On a CPU that is the colour of the process, but for an interrupt. */
static style_t owner_ink(const struct ui_state *ui, const struct cell *cell, enum lane_kind kind,
			 style_t usual)
{
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), cell->main_label);

	if (kind == LANE_THREAD || !cell->main_label || cell->busy <= 0 ||
	    cell->running == STATE_IRQ)
		return usual;
	if (kind == LANE_CPU)
		return thread ? process_ink(thread) : usual;

	const char *name = store_string_or(ui->store, cell->main_label, "");

	return ink_for(hash_bytes(0, name, strlen(name)));
}

/* A run on a CPU, or a span, starts with a boundary and its name. */
static void mark_run(struct canvas lane, const struct cell *first, int from, int to,
		     const char *label, style_t ink)
{
	if (to - from > 1 && (from || first->is_relabelled))
		canvas_put(lane, from, 0, SWITCH_GLYPH, ink);
	if (to - from - 2 >= MIN(canvas_measure(label), 5))
		canvas_text(canvas_part(lane, from + 1, 0, to - from - 2, 1), 0, 0, label,
			    ink | LOOK_BOLD);
}

static void mark_migrations(struct canvas lane, const struct cell *cells, int count)
{
	int moves = 0;

	for (int x = 0; x < count; x++)
		moves += cells[x].moved_to >= 0;
	for (int x = 0; x < count && moves <= count / MIGRATION_SPACING; x++) {
		if (cells[x].moved_to < 0)
			continue;
		/* The mark goes before the run if it can, so that a short run still shows. */
		g_autofree char *mark = g_strdup_printf("»%" PRId64, cpu_number(cells[x].moved_to));
		int width = canvas_measure(mark);
		bool has_room = x >= width;

		for (int i = 1; has_room && i <= width; i++)
			has_room = cells[x - i].busy <= 0 &&
				   canvas_spot(lane, x - i, 0)->glyph >= u'─';
		if (has_room)
			canvas_text(lane, x - width, 0, mark, INK_PLAIN | LOOK_BOLD);
		else if (x + width < count && cells[x + 1].busy >= FULL &&
			 cells[x + width].busy >= FULL)
			canvas_text(lane, x, 0, mark, INK_PLAIN | LOOK_BOLD);
	}
}

void strip_paint(const struct ui_state *ui, struct canvas lane, enum lane_kind kind,
		 const struct cell *cells, int count, int capacity)
{
	count = MIN(count, lane.width);
	for (int x = 0; x < count; x++) {
		struct spot spot = spot_for(&cells[x], kind, capacity);

		canvas_put(lane, x, 0, spot.glyph, owner_ink(ui, &cells[x], kind, spot.style));
	}
	for (int from = 0, to; from < count; from = to) {
		to = cells_run_end(cells, from, count, kind);

		g_autofree char *label =
			to - from > 1 ? cell_label(ui->store, &cells[from], kind, to - from - 4)
				      : NULL;
		g_autofree char *padded = label && canvas_measure(label) <= to - from - 4 &&
							  !state_is_on_cpu(cells[from].leading)
						  ? g_strconcat(" ", label, " ", NULL)
						  : NULL;

		if (label && kind != LANE_THREAD)
			mark_run(lane, &cells[from], from, to, label,
				 owner_ink(ui, &cells[to - 1], kind, INK_PLAIN));
		else if (label)
			strip_label(lane, from, to, padded ? padded : label,
				    label_style(&cells[from], capacity));
	}
	mark_migrations(lane, cells, count);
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

/* A provisional or growing store knows nothing outside its stretch, which must not look idle. */
static void mark_unindexed(const struct ui_state *ui, struct canvas lane)
{
	const struct trace_row *trace = &ui_catalog(ui)->trace;
	struct range known = provisional_range(ui_catalog(ui));
	struct grid grid = ui_grid(ui);

	if (!trace->complete && trace->until < trace->expected)
		known = (struct range){ 0, trace->until + 1 };
	for (int x = 0; x < grid.columns && !range_is_empty(known); x++)
		if (grid_time(grid, x + 1) <= known.from || grid_time(grid, x) >= known.to)
			canvas_put(lane, x, 0, UNINDEXED_GLYPH, INK_SLEEP);
}

void strip_mark_place(const struct ui_state *ui, struct canvas lane, bool is_current)
{
	struct grid grid = ui_grid(ui);
	struct range selection = ui->place.selection;
	int x = grid_column(grid, ui->place.cursor);
	struct spot *spot = canvas_spot(lane, x, 0);

	if (spot && (spot->glyph == ' ' || spot->glyph == UNKNOWN_GLYPH ||
		     spot->glyph == UNINDEXED_GLYPH || spot->glyph == u'─'))
		canvas_put(lane, x, 0, spot->glyph == u'─' ? u'┼' : u'│',
			   is_current ? INK_PLAIN | LOOK_BOLD : INK_ACCENT);
	else if (spot)
		spot->style = (uint16_t)((spot->style & LOOK_REVERSE) |
					 (is_current ? INK_PLAIN | LOOK_BOLD : INK_ACCENT));
	/* A selection that fills the view would only dim it. */
	if (range_is_empty(selection) || (selection.from < grid.from && selection.to > grid.to))
		return;
	int first = MAX(grid_column(grid, selection.from), 0);

	canvas_add_look(
		canvas_part(lane, first, 0, grid_column(grid, selection.to - 1) - first + 1, 1),
		LOOK_SHADED);
}

void strip_overlay(const struct ui_state *ui, struct canvas lane, bool is_current)
{
	mark_unindexed(ui, lane);
	strip_mark_place(ui, lane, is_current);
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
