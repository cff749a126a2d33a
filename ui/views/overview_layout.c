#include "ui/views/overview_layout.h"

#include "analysis/cause.h"
#include "base/text.h"
#include "report/provisional.h"
#include "ui/core/actions.h"
#include "ui/widgets/axis.h"
#include "ui/widgets/strip.h"

#define NAME_WIDTH 17
#define PEAK_WIDTH 9
#define LABEL_WIDTH 10
#define TIME_WIDTH 9
/* Text that is wider than this is hard to read. */
#define WIDEST_TEXT 150
#define LEAST_PROGRAMS 3
#define AMOUNT_WIDTH 10
#define TALLY_WIDTH 100

/* One line of the findings. */
struct line {
	int item;
	const char *label;
	style_t label_style, style;
	char *text;
};

/* On a narrow screen, the kernel's version goes first and then the number of CPUs. */
static void draw_machine(const char *machine, struct canvas line)
{
	g_autofree char *text = g_strdup(machine);

	for (int i = 0; i < 2 && canvas_measure(text) >= line.width; i++) {
		g_autoptr(GRegex) part =
			g_regex_new(i ? " · [0-9]+ CPUs?" : " · Linux [^ ]*", G_REGEX_RAW, 0, NULL);
		g_autofree char *longer = text;

		text = g_regex_replace_literal(part, longer, -1, 0, "", 0, NULL);
	}
	canvas_text(line, 1, 0, text, INK_PLAIN);
}

static void draw_trend(const struct trend *trend, struct canvas line, struct canvas lane)
{
	static const enum ink inks[RESOURCES] = { INK_KERNEL, INK_READY,   INK_IRQ,
						  INK_DISK,   INK_NETWORK, INK_WARNING };
	double full = trend_full(trend, lane.width);

	canvas_text(line, 1, 0, trend_name(trend).text, INK_PLAIN);
	for (int x = 0; x < lane.width; x++)
		canvas_put(lane, x, 0, bar_glyph(trend_at(trend, x, lane.width) / full),
			   trend->kind == TREND_LOAD ? INK_USER : inks[trend->resource]);
	canvas_right(canvas_part(line, 0, 0, line.width - 1, 1), 0,
		     trend_value(trend, trend_peak(trend, lane.width)).text, INK_DIM);
}

/* Returns how many lines it took. The current finding's stretch is shaded. */
static int draw_trends(const struct overview_look *look, struct canvas canvas)
{
	const struct overview *overview = look->overview;
	const struct overview_finding *current = finding_at(overview, look->current);
	int height = MIN((int)overview->trends->len + 1, canvas.height);
	struct canvas lanes =
		canvas_part(canvas, NAME_WIDTH, 0, canvas.width - NAME_WIDTH - PEAK_WIDTH, height);
	struct grid grid = { overview->from, MAX(overview->to, overview->from + lanes.width),
			     lanes.width };

	if (height < 2)
		return 0;
	axis_draw_ticks(look->ui, grid, canvas_line(lanes, 0));
	canvas_right(canvas_part(canvas, 0, 0, canvas.width - 1, 1), 0, "peak", INK_DIM);
	for (int y = 1; y < height; y++)
		draw_trend(&g_array_index(overview->trends, struct trend, y - 1),
			   canvas_line(canvas, y), canvas_line(lanes, y));
	if (current) {
		int first = CLAMP(grid_column(grid, current->finding.from), 0, grid.columns - 1);

		canvas_add_look(
			canvas_part(lanes, first, 0,
				    MAX(grid_column(grid, current->finding.to), first) - first + 1,
				    height),
			LOOK_SHADED);
	}
	return height;
}

static void clear_line(void *line)
{
	g_free(((struct line *)line)->text);
}

/*
 * Adds at most `most` lines. If that is not all of the text, the last one is cut when it is drawn.
 */
static void add_text(GArray *lines, struct line line, const char *text, int width, int most)
{
	g_autoptr(GPtrArray) wrapped = g_ptr_array_new_with_free_func(g_free);

	text_wrap(wrapped, text, MIN(width - LABEL_WIDTH - 2, WIDEST_TEXT), 0);
	for (int i = 0; i < MIN((int)wrapped->len, most); i++) {
		line.text = g_strconcat(wrapped->pdata[i],
					i == most - 1 && most < (int)wrapped->len ? "…" : "", NULL);
		g_array_append_val(lines, line);
		line.label = "";
	}
}

static void add_sentence(GArray *lines, const struct overview_look *look, int item, int width,
			 int most)
{
	const struct overview_finding *own = finding_at(look->overview, item);
	bool is_problem = own->finding.severity == SEVERITY_PROBLEM;

	add_text(lines,
		 (struct line){ item, severity_names[own->finding.severity],
				is_problem ? INK_WARNING | LOOK_BOLD : INK_READY,
				is_problem && item == look->current ? LOOK_BOLD : INK_PLAIN },
		 own->line.text, width, most);
}

/* The proof gets the room that the sentence and the next step leave. */
static void add_finding(GArray *lines, const struct overview_look *look, int item, int width,
			int room)
{
	const struct overview_finding *own = finding_at(look->overview, item);
	g_autoptr(GArray) advice = g_array_new(FALSE, FALSE, sizeof(struct line));
	int end = (int)lines->len + room;

	add_sentence(lines, look, item, width, MAX(room - 1, 1));
	if (own->cause) {
		g_autofree char *cause = g_strdup_printf(
			"%s, from %s", own->cause,
			ui_time(look->ui, own->finding.from, MILLISECOND, false).text);

		add_text(lines, (struct line){ item, "  cause", INK_DIM, INK_ACCENT | LOOK_BOLD },
			 cause, width, 1);
	}
	if (own->advice)
		add_text(advice, (struct line){ item, "  next", INK_DIM }, own->advice, width,
			 MIN(end - (int)lines->len, 3));
	for (guint i = 0; i < own->proofs->len; i++) {
		const struct explanation_line *proof =
			&g_array_index(own->proofs, struct explanation_line, i);
		g_autofree char *text = g_strdup_printf(
			"%s: %s", ui_time(look->ui, proof->head.ts, MILLISECOND, false).text,
			proof->text);
		int left = end - (int)(lines->len + advice->len);

		add_text(lines, (struct line){ item, i ? "" : "  proof", INK_DIM }, text, width,
			 i && left < 2 && canvas_measure(text) > width - LABEL_WIDTH ? 0 : left);
	}
	g_array_append_vals(lines, advice->data, advice->len);
}

static void add_story(GArray *lines, const struct overview *overview, int width)
{
	for (guint i = 0; i < overview->story->len; i++) {
		const struct explanation_line *part =
			&g_array_index(overview->story, struct explanation_line, i);
		g_autofree char *amount = g_strdup_printf(
			"%*s%s", 8 - canvas_measure(format_duration(part->amount).text), "",
			format_duration(part->amount).text);

		add_text(lines,
			 (struct line){ 0, i ? g_intern_string(amount) : "workload",
					i ? INK_READY | LOOK_BOLD : INK_ACCENT },
			 part->text, width, 2);
	}
}

/* Only the current finding is shown in full, unless there is room for more. */
static GArray *lay_out_findings(const struct overview_look *look, int width, int room)
{
	const struct overview *overview = look->overview;
	int count = overview_finding_count(overview),
	    story = MIN((int)overview->story->len * 3 / 2, room / 2);
	int each = finding_at(overview, look->current)
			   ? CLAMP((room - story) / 3 / MAX(count - 1, 1), 1, 3)
			   : CLAMP((room - story) / MAX(count, 1), 1, 3);
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct line));

	g_array_set_clear_func(lines, clear_line);
	add_story(lines, overview, width);
	for (int item = overview_first_finding(overview); item < overview_first_program(overview);
	     item++)
		if (item == look->current)
			add_finding(lines, look, item, width,
				    MAX(room - story - MIN(count - 1, story ? 4 : 2) * each, 3));
		else
			add_sentence(lines, look, item, width, each);
	return lines;
}

static void draw_findings(const struct overview_look *look, const GArray *lines,
			  struct canvas canvas, int y, int height)
{
	int first = 0, last = 0, top = 0;

	for (int i = 0; i < (int)lines->len; i++) {
		first += g_array_index(lines, struct line, i).item < look->current;
		last += g_array_index(lines, struct line, i).item <= look->current;
	}
	keep_in_view(&top, MAX(last - 1, 0), height, (int)lines->len);
	top = first == last ? top : MIN(top, first);
	for (int i = top; i < MIN((int)lines->len, top + height); i++, y++) {
		const struct line *line = &g_array_index(lines, struct line, i);
		bool is_marked = i == first && line->item == look->current;

		canvas_printf(canvas, 0, y,
			      is_marked ? line->label_style | LOOK_REVERSE : line->label_style,
			      "%c%s", is_marked ? '>' : ' ', line->label);
		canvas_text(canvas, LABEL_WIDTH, y, line->text, line->style);
		look->item_at[y] = line->item;
	}
	if (top + height < (int)lines->len)
		canvas_put(canvas, canvas.width - 1, y - 1, u'▼', INK_DIM);
}

static void draw_rule(struct canvas line, const char *title, style_t style)
{
	canvas_fill(line, u'─', INK_SLEEP);
	canvas_printf(line, 2, 0, style, " %s ", title);
}

/* "No problem" says little if it is provisional or saw no switches, so then it is not green. */
static void draw_verdict(const struct overview_look *look, struct canvas line)
{
	const struct overview *overview = look->overview;
	const struct overview_finding *first = finding_at(overview, 0);
	bool has_problem = first && first->finding.severity == SEVERITY_PROBLEM;

	if (!overview->verdict) {
		draw_rule(line, "findings come when the index is done", INK_DIM | LOOK_BOLD);
	} else if (is_provisional(ui_catalog(look->ui))) {
		g_autofree char *stretch = provisional_text(ui_catalog(look->ui));
		g_autofree char *title =
			g_strdup_printf("%s · provisional: %s", overview->verdict, stretch);

		draw_rule(line, title, (has_problem ? INK_WARNING : INK_READY) | LOOK_BOLD);
	} else {
		bool has_switches = ui_catalog(look->ui)->trace.recorded & RECORDED_SWITCHES;

		draw_rule(line, overview->verdict,
			  (has_problem    ? INK_WARNING
			   : has_switches ? INK_USER
					  : INK_READY) |
				  LOOK_BOLD);
	}
}

/* Its length is its share of the greatest program's time. */
static void draw_bar(const struct program *program, int64_t most, struct canvas bar)
{
	static const struct spot looks[PROGRAM_TIMES] = { { u'▇', INK_USER },
							  { u'▒', INK_READY },
							  { u'═', INK_DISK },
							  { u'┄', INK_WARNING },
							  { u'≈', INK_NETWORK } };
	int64_t sum = 0;

	for (int i = 0, x = 0; i < PROGRAM_TIMES; i++) {
		sum += program->time[i];
		for (; x < (double)sum / (double)most * bar.width - 0.5; x++)
			canvas_put(bar, x, 0, looks[i].glyph, looks[i].style);
	}
}

/* The times end at the right edge, and on a narrow screen the last ones are left out. */
static struct canvas time_cell(struct canvas line, int index)
{
	int width = MIN(line.width - 1, WIDEST_TEXT),
	    shown = MIN((width - NAME_WIDTH) / TIME_WIDTH, PROGRAM_TIMES);

	return canvas_part(line, width - (shown - index) * TIME_WIDTH, 0,
			   index < shown ? TIME_WIDTH : 0, 1);
}

static void draw_program(const struct overview_program *own, int64_t most, bool is_current,
			 struct canvas line)
{
	int end = MIN(line.width - 1, WIDEST_TEXT) - PROGRAM_TIMES * TIME_WIDTH,
	    name = CLAMP(end / 2 + 3, NAME_WIDTH, 30);
	g_autofree char *text =
		own->program.threads > 1
			? g_strdup_printf("%c%s ×%" PRId64, is_current ? '>' : ' ', own->name,
					  own->program.threads)
			: g_strdup_printf("%c%s", is_current ? '>' : ' ', own->name);

	canvas_text(canvas_part(line, 0, 0, name, 1), 0, 0, text,
		    is_current ? INK_ACCENT | LOOK_REVERSE : INK_PLAIN);
	draw_bar(&own->program, most, canvas_part(line, name + 1, 0, end - name - 1, 1));
	for (int i = 0; i < PROGRAM_TIMES; i++)
		canvas_right(time_cell(line, i), 0,
			     own->program.time[i] ? format_duration(own->program.time[i]).text
						  : "·",
			     own->program.time[i] ? INK_PLAIN : INK_SLEEP);
}

static void draw_programs(const struct overview_look *look, struct canvas canvas, int y)
{
	const GArray *programs = look->overview->programs;
	int first = overview_first_program(look->overview), top = 0;
	int64_t most = 1;

	draw_rule(canvas_line(canvas, y), "where the time went", INK_ACCENT | LOOK_BOLD);
	for (int i = 0; i < PROGRAM_TIMES; i++) {
		g_autofree char *title = g_strconcat(" ", program_time_names[i], NULL);

		canvas_right(time_cell(canvas_line(canvas, y), i), 0, title, INK_DIM);
	}
	for (guint i = 0; i < programs->len; i++)
		most = MAX(most, g_array_index(programs, struct overview_program, i).program.total);
	keep_in_view(&top, MAX(look->current - first, 0), canvas.height - ++y, (int)programs->len);
	for (int i = top; i < (int)programs->len && y < canvas.height; i++, y++) {
		draw_program(&g_array_index(programs, struct overview_program, i), most,
			     first + i == look->current, canvas_line(canvas, y));
		look->item_at[y] = first + i;
	}
}

/* The first row's amounts are titles, and lie on the rule. */
static void draw_tally(struct tally tally, struct canvas canvas)
{
	int end = MIN(canvas.width, TALLY_WIDTH) - 1,
	    amounts = end - (int)(tally.columns - 1) * AMOUNT_WIDTH;

	if (canvas.height < 2)
		return;
	draw_rule(canvas_line(canvas, 0), tally.title, INK_ACCENT | LOOK_BOLD);
	for (guint i = 1; i < tally.cells->len; i++) {
		int x = (int)(i % tally.columns), y = (int)(i / tally.columns);
		g_autofree char *text = g_strconcat(" ", tally.cells->pdata[i], NULL);

		if (!x)
			canvas_text(canvas_part(canvas, 0, y, amounts, 1), 0, 0, text, INK_PLAIN);
		else if (amounts >= AMOUNT_WIDTH)
			canvas_right(canvas_part(canvas, amounts, y, x * AMOUNT_WIDTH, 1), 0, text,
				     y ? INK_PLAIN : INK_DIM);
	}
}

/* In place of the programs, whose times a trace without switches does not have. */
static void draw_contents(const struct overview_look *look, struct canvas canvas)
{
	const struct overview *overview = look->overview;
	g_autoptr(GPtrArray) spans = span_cells(overview, look->ui->store);

	if (overview->spans->len)
		draw_tally((struct tally){ "spans by name", spans, SPAN_COLUMNS }, canvas);
	else if (overview->tally.cells)
		draw_tally(overview->tally, canvas);
}

void overview_draw(const struct overview_look *look, struct canvas canvas)
{
	const struct overview *overview = look->overview;
	int y = 1 + draw_trends(look, canvas_part(canvas, 0, 1, canvas.width, canvas.height / 3));
	int programs =
		canvas.height >= 14 || look->current >= overview_first_program(overview)
			? MIN((int)overview->programs->len, MAX(LEAST_PROGRAMS, canvas.height / 6))
			: 0;
	int room = canvas.height - y - 1 - (programs ? programs + 1 : 0);
	g_autoptr(GArray) lines = lay_out_findings(look, canvas.width, room);

	draw_machine(overview->machine, canvas_line(canvas, 0));
	draw_verdict(look, canvas_line(canvas, y++));
	room = CLAMP(room, 0, (int)lines->len);
	draw_findings(look, lines, canvas, y, room);
	if (programs)
		draw_programs(look, canvas, y + room);
	else if (!overview->programs->len)
		draw_contents(look, canvas_part(canvas, 0, y + room, canvas.width,
						canvas.height - y - room));
}
