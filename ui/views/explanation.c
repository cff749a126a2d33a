/* A list of sentences, each of which leads to what it names. */
#include "ui/views/explanation.h"

#include "base/error.h"
#include "base/text.h"
#include "ui/widgets/strip.h"

#define AMOUNT_WIDTH 11

struct explanation_view {
	struct view view;

	struct explanation_job *job;
	int current, top; /* `top` is a sentence, not a line of the screen */
};

static void clear_job(struct job *job)
{
	struct explanation_job *own = (struct explanation_job *)job;

	g_clear_pointer(&own->lines, g_array_unref);
	g_free(own->title);
	g_free(own->if_none);
}

void explanation_view_ask(struct view *view, struct explanation_job *job)
{
	struct explanation_view *own = (struct explanation_view *)view;

	job_drop(own->job);
	own->job = job;
	own->current = own->top = 0;
	job->job.clear = clear_job;
	ui_submit(view->ui, QUEUE_SLOW, &job->job);
}

static int count_of(const struct view *view)
{
	const struct explanation_job *job = ((const struct explanation_view *)view)->job;

	return job_is_done(job) && !job->job.error && job->lines ? (int)job->lines->len : -1;
}

static const struct explanation_line *remark_at(const struct explanation_view *own, int index)
{
	return index >= 0 && index < count_of(&own->view)
		       ? &g_array_index(own->job->lines, struct explanation_line, index)
		       : NULL;
}

static int indent_of(const struct explanation_line *line)
{
	return line->role == LINE_HEADING ? 2 : AMOUNT_WIDTH;
}

static GPtrArray *lines_of(const struct explanation_view *own, const struct explanation_line *line)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

	text_wrap(lines, line->text, own->view.width - indent_of(line) - 1, 0);
	return lines;
}

static void refresh(struct view *view)
{
	struct explanation_view *own = (struct explanation_view *)view;
	int first = own->current + 1;

	for (int used = 0; remark_at(own, first - 1); first--) {
		g_autoptr(GPtrArray) lines = lines_of(own, remark_at(own, first - 1));

		if ((used += (int)lines->len) > view->height)
			break;
	}
	own->top = MIN(MAX(own->top, first), own->current);
}

/* With a blank line, which sets the last line off from the detail lines. */
static int wanted_height(struct view *view)
{
	const struct explanation_view *own = (const struct explanation_view *)view;
	int height = 0;

	for (int i = 0; remark_at(own, i) && view->width > AMOUNT_WIDTH; i++) {
		g_autoptr(GPtrArray) lines = lines_of(own, remark_at(own, i));

		height += (int)lines->len;
	}
	return height ? height + 1 : 0;
}

/* Returns the line after it. */
static int draw_remark(const struct explanation_view *own, int index, struct canvas canvas, int y)
{
	const struct explanation_line *line = remark_at(own, index);
	g_autoptr(GPtrArray) lines = lines_of(own, line);
	bool is_current = index == own->current, is_lit = is_current && own->view.has_focus;
	style_t style = is_lit                       ? INK_ACCENT | LOOK_REVERSE
			: line->role == LINE_HEADING ? LOOK_BOLD
			: line->role == LINE_NOTE    ? INK_DIM
						     : INK_PLAIN;

	for (int i = 0; i < (int)lines->len; i++) {
		canvas_fill(canvas_line(canvas, y + i), ' ', is_lit ? style : INK_PLAIN);
		canvas_text(canvas, indent_of(line), y + i, lines->pdata[i], style);
	}
	canvas_put(canvas, 0, y, is_current ? '>' : ' ', style);
	/* A proof may be an instant, such as a logged line. */
	if (line->role == LINE_PART && line->amount)
		canvas_right(canvas_part(canvas, 0, y, AMOUNT_WIDTH - 2, 1), 0,
			     format_duration(line->amount).text,
			     is_lit ? style : INK_READY | LOOK_BOLD);
	return y + (int)lines->len;
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct explanation_view *own = (const struct explanation_view *)view;
	const struct explanation_job *job = own->job;
	int index = own->top, y = 0;

	if (count_of(view) <= 0) {
		draw_notice(canvas, !job_is_done(job) ? "Reading… Esc cancels."
				    : job->job.error  ? job->job.error->message
						      : job->if_none);
		return;
	}
	for (; remark_at(own, index) && y < canvas.height; index++)
		y = draw_remark(own, index, canvas, y);
	if (remark_at(own, index) || y > canvas.height)
		canvas_put(canvas, canvas.width - 1, canvas.height - 1, u'▼', INK_DIM);
}

void explanation_point(struct ui_state *ui, const struct head *head)
{
	if (catalog_thread(ui_catalog(ui), head->thread))
		ui->place.thread = head->thread;
	ui_set_cursor(ui, head->ts + head->dur / 2);
}

void explanation_pin(struct ui_state *ui, const struct explanation_line *line)
{
	bool has_states = ui_catalog(ui)->trace.recorded & RECORDED_SWITCHES;
	const int64_t lanes[] = {
		line->head.thread ? lane_id(LANE_THREAD, line->head.thread) : NONE,
		line->culprit ? lane_id(LANE_THREAD, line->culprit) : NONE,
		line->cpu >= 0 ? lane_id(LANE_CPU, line->cpu) : NONE,
	};

	ui_auto_pin(ui, lanes, has_states ? G_N_ELEMENTS(lanes) : 0);
}

void explanation_frame(struct ui_state *ui, const struct explanation_line *line)
{
	const struct head *head = &line->head;

	ui_remember(ui);
	ui->anchor = NONE;
	ui->place.selection = (struct range){ head->ts, head->ts + head->dur };
	if (head->dur)
		ui_frame(ui, ui->place.selection);
	explanation_pin(ui, line);
	explanation_point(ui, head);
}

static bool current_row(struct view *view, struct pointed *row)
{
	const struct explanation_view *own = (const struct explanation_view *)view;

	if (remark_at(own, own->current))
		*row = (struct pointed){ remark_at(own, own->current)->head };
	return remark_at(own, own->current) != NULL;
}

static int rows_to(const struct view *view, int y)
{
	const struct explanation_view *own = (const struct explanation_view *)view;
	const struct canvas nowhere = { .width = view->width };
	int index = own->top;

	for (int end = 0;
	     remark_at(own, index) && (end = draw_remark(own, index, nowhere, end)) <= y;)
		index++;
	return remark_at(own, index) ? index - own->current : 0;
}

static bool act(struct view *view, enum action action)
{
	struct explanation_view *own = (struct explanation_view *)view;
	int step = action_step(action, view->height / 3);

	if (!remark_at(own, own->current) || (!step && action != ACT_OPEN))
		return false;
	own->current = CLAMP(own->current + step, 0, count_of(view) - 1);
	if (step)
		explanation_point(view->ui, &remark_at(own, own->current)->head);
	else
		explanation_frame(view->ui, remark_at(own, own->current));
	return true;
}

static void title(struct view *view, GString *out)
{
	const struct explanation_view *own = (const struct explanation_view *)view;

	g_string_append(out, own->job->title);
}

static void describe(struct view *view G_GNUC_UNUSED, GString *what G_GNUC_UNUSED,
		     GString *why G_GNUC_UNUSED)
{
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, NULL,
		       "Enter show it  y why that  c path  u undo  Tab pane  Esc back  ? help");
}

static void change_store(struct view *view, const struct thread_map *map)
{
	const struct explanation_view *own = (const struct explanation_view *)view;

	/* The user may be reading it, so it stays. Its title says if it was provisional. */
	for (int i = 0; i < count_of(view); i++) {
		struct explanation_line *line =
			&g_array_index(own->job->lines, struct explanation_line, i);

		line->head.thread = thread_map_id(map, line->head.thread);
		line->culprit = thread_map_id(map, line->culprit);
	}
}

static void remarks_free(struct view *view)
{
	job_drop(((struct explanation_view *)view)->job);
	g_free(view);
}

struct view *explanation_view_new(struct ui_state *ui)
{
	static const struct view_ops ops = { refresh,
					     draw,
					     act,
					     remarks_free,
					     title,
					     describe,
					     draw_hints,
					     .wanted_height = wanted_height,
					     .rows_to = rows_to,
					     .row = current_row,
					     .change_store = change_store };
	struct explanation_view *own = g_new0(struct explanation_view, 1);

	*own = (struct explanation_view){ { &ops, ui } };
	return &own->view;
}
