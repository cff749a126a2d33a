/* What changed since an earlier trace. Each row leads to its thread in the one being browsed. */
#include "query/diff.h"
#include "base/error.h"
#include "base/text.h"
#include "ui/views/views.h"
#include "ui/widgets/strip.h"

#define AMOUNT_WIDTH 10
#define RATIO_WIDTH 7
#define ASPECT_WIDTH 9
#define SUBJECT_WIDTH 24
#define ITEM_WIDTH 48

/* The widths of screen from which there is room for more columns. */
#define SHOWS_VALUES 72
#define SHOWS_ANCESTRY 130

struct diff_job {
	struct job job;
	const struct baseline *baseline;
	struct diff *diff;
};

struct diff_view {
	struct view view;
	const struct baseline *baseline;
	struct diff_job *job;
	unsigned generation; /* the stage's, when the job began */
	GPtrArray *shown;    /* the job's rows that pass the filter, or NULL until they have come */
	char *filter;
	GString *scratch;
	int current, top;
};

static void run_job(struct job *job, struct store *store)
{
	struct diff_job *own = (struct diff_job *)job;

	own->diff = diff_new(own->baseline, store, &job->progress, &job->error);
}

static void clear_job(struct job *job)
{
	diff_free(((struct diff_job *)job)->diff);
}

static void ask(struct diff_view *own)
{
	job_drop(own->job);
	own->job = g_new0(struct diff_job, 1);
	*own->job = (struct diff_job){ { run_job, clear_job }, own->baseline };
	own->generation = own->view.stage->generation;
	stage_submit(own->view.stage, PACE_SLOW, &own->job->job);
}

static bool was_cancelled(const struct diff_view *own)
{
	return job_is_done(own->job) && error_is(own->job->job.error, ERROR_CANCELLED);
}

static int row_count(const struct diff_view *own)
{
	return own->shown ? (int)own->shown->len : 0;
}

static const struct diff_row *row_at(const struct diff_view *own, int index)
{
	return index < row_count(own) ? own->shown->pdata[index] : NULL;
}

/* What a search or a filter looks in. It is valid until the next call. */
static const char *words_of(const struct diff_view *own, const struct diff_row *row)
{
	g_string_printf(own->scratch, "%s %s %s %s", row->aspect, row->subject, row->item,
			diff_status(row) ? diff_status(row) : "");
	return own->scratch->str;
}

static void choose_rows(struct diff_view *own)
{
	const GArray *rows = own->job->diff->rows;

	own->shown = g_ptr_array_new();
	own->current = own->top = 0;
	for (guint i = 0; i < rows->len; i++) {
		struct diff_row *row = &g_array_index(rows, struct diff_row, i);

		if (!own->filter || text_contains(words_of(own, row), own->filter))
			g_ptr_array_add(own->shown, row);
	}
}

/* The lines above the rows: the summary, the notes and the columns' titles. */
static int head_height(const struct diff_view *own)
{
	int wanted = own->shown ? (int)own->job->diff->notes->len + 2 : 0;

	return MIN(wanted, MAX(own->view.height / 3, 1));
}

static void refresh(struct view *view)
{
	struct diff_view *own = (struct diff_view *)view;

	/* Moving a finished store into place cancels every job. */
	if (stage_catalog(view->stage)->trace.complete &&
	    (!own->job || (was_cancelled(own) && own->generation != view->stage->generation)))
		ask(own);
	if (!own->shown && job_is_done(own->job) && !own->job->job.error)
		choose_rows(own);
	keep_in_view(&own->top, own->current, MAX(view->height - head_height(own), 1),
		     row_count(own));
}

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

/* Keeps the end of a text that is too long, where a path or an ancestry says most. */
static void put_tail(struct canvas line, int x, int width, const char *text, style_t style)
{
	g_autofree char *safe = text_safe(text);
	const char *tail = safe;
	int excess = text_width(safe) - width;

	if (excess > 0)
		canvas_put(line, x++, 0, u'…', style);
	for (excess += excess > 0; excess > 0 && *tail; tail = g_utf8_next_char(tail))
		excess -= text_char_width(g_utf8_get_char(tail));
	canvas_text(line, x, 0, tail, style);
}

static void draw_cells(struct canvas line, const struct cells *cells, style_t style,
		       style_t change_style)
{
	bool has_values = line.width >= SHOWS_VALUES, has_ancestry = line.width >= SHOWS_ANCESTRY;
	int figures = AMOUNT_WIDTH + (has_values ? 2 * AMOUNT_WIDTH + RATIO_WIDTH : 0);
	int names = line.width - 3 - ASPECT_WIDTH - figures;
	int subject = MIN(names / 2, SUBJECT_WIDTH);
	int item = has_ancestry ? MIN((names - subject) / 2, ITEM_WIDTH) : names - subject;
	int x = put_left(line, 2, ASPECT_WIDTH, cells->aspect, style);

	x = put_left(line, x, subject, cells->subject, style);
	x = put_left(line, x, item + 1, cells->item, style) - 1;
	if (has_values) {
		x = put_right(line, x, AMOUNT_WIDTH, cells->figures.before.text, style);
		x = put_right(line, x, AMOUNT_WIDTH, cells->figures.after.text, style);
	}
	x = put_right(line, x, AMOUNT_WIDTH, cells->figures.change.text, change_style);
	if (has_values)
		x = put_right(line, x, RATIO_WIDTH, cells->figures.ratio.text, style);
	if (has_ancestry && cells->ancestry)
		put_tail(line, x + 2, line.width - x - 3, cells->ancestry, style ? style : INK_DIM);
}

static void draw_row(const struct diff_view *own, int index, struct canvas line)
{
	const struct diff_row *row = row_at(own, index);
	g_autofree char *subject = diff_subject(row);
	bool is_lit = index == own->current && own->view.has_focus;
	style_t style = is_lit ? INK_ACCENT | LOOK_REVERSE : INK_PLAIN;
	style_t change_style = diff_change(row) > 0 ? INK_WARNING : INK_USER;

	canvas_fill(line, ' ', style);
	canvas_put(line, 0, 0, index == own->current ? '>' : ' ', style);
	draw_cells(line,
		   &(struct cells){ row->aspect, subject, row->item, row->ancestry,
				    diff_figures(row) },
		   style, is_lit ? style : change_style | LOOK_BOLD);
}

static const char *notice(const struct diff_view *own)
{
	if (!own->job)
		return "The comparison comes when the index is done.";
	if (was_cancelled(own))
		return "Cancelled. Enter compares again.";
	if (job_is_done(own->job) && own->job->job.error)
		return own->job->job.error->message;
	if (!own->shown)
		return "Comparing… Esc cancels.";
	return own->job->diff->rows->len ? "No change matches the filter; x clears it."
					 : diff_none_text(own->job->diff);
}

static void draw(struct view *view, struct canvas canvas)
{
	static const struct cells titles = {
		"aspect",
		"subject",
		"item",
		"ancestry",
		{ { "before" }, { "after" }, { "change" }, { "ratio" } }
	};
	const struct diff_view *own = (const struct diff_view *)view;
	int head = head_height(own), index = own->top;

	for (int y = 0; y < head - 1; y++)
		canvas_text(canvas, 2, y,
			    y ? own->job->diff->notes->pdata[y - 1] : own->job->diff->summary,
			    y ? INK_READY : INK_DIM);
	if (!row_count(own)) {
		draw_notice(canvas_part(canvas, 0, head, canvas.width, canvas.height - head),
			    notice(own));
		return;
	}
	draw_cells(canvas_line(canvas, head - 1), &titles, LOOK_BOLD, LOOK_BOLD);
	for (int y = head; y < canvas.height && row_at(own, index); y++)
		draw_row(own, index++, canvas_line(canvas, y));
	if (row_at(own, index))
		canvas_put(canvas, canvas.width - 1, canvas.height - 1, u'▼', INK_DIM);
}

/* Puts the thread and the cursor on the current row. NULL if this trace has no such thread. */
static const struct thread_entry *point(const struct diff_view *own)
{
	struct stage *stage = own->view.stage;
	const struct diff_row *row = row_at(own, own->current);
	const struct thread_entry *thread = catalog_thread(stage_catalog(stage), row->thread);

	if (!thread)
		return NULL;
	int64_t end = thread_end(stage_catalog(stage), thread), ts = stage->place.cursor;

	if (row->ts != NONE)
		ts = row->ts;
	else if (ts < thread->ts || ts >= end)
		ts = thread->ts + (end - thread->ts) / 2;
	stage->place.thread = thread->id;
	stage_set_cursor(stage, ts);
	return thread;
}

static void open_row(const struct diff_view *own)
{
	struct stage *stage = own->view.stage;
	const struct diff_row *row = row_at(own, own->current);
	const struct thread_entry *thread = catalog_thread(stage_catalog(stage), row->thread);

	if (!thread) {
		stage_say(stage, "%s",
			  diff_status(row) ? "That thread is gone: only the earlier trace has it."
					   : "The trace does not say which thread that was.");
		return;
	}
	stage_remember(stage);
	if (thread->flags & THREAD_FORKED)
		stage_frame(stage,
			    (struct range){ thread->ts, thread_end(stage_catalog(stage), thread) });
	point(own);
	stage_wish(stage, WISH_TIMELINE, NULL);
}

static void filter(struct view *view, const char *text)
{
	struct diff_view *own = (struct diff_view *)view;

	g_free(own->filter);
	own->filter = *text ? g_strdup(text) : NULL;
	g_clear_pointer(&own->shown, g_ptr_array_unref);
}

static bool act(struct view *view, enum action action)
{
	struct diff_view *own = (struct diff_view *)view;
	int step = action_step(action, MAX(view->height - head_height(own), 1));

	if (action == ACT_CLEAR && own->filter)
		filter(view, "");
	if (action == ACT_OPEN && was_cancelled(own))
		ask(own);
	if (!row_count(own))
		return action == ACT_OPEN;
	if (action == ACT_OPEN) {
		open_row(own);
		return true;
	}
	own->current = CLAMP(own->current + step, 0, row_count(own) - 1);
	/* These go on to act on the current thread, which must be the row's. */
	if (step || action == ACT_PATH || action == ACT_WHY || action == ACT_ONLY)
		point(own);
	return step != 0;
}

static void title(struct view *view, GString *out)
{
	const struct diff_view *own = (const struct diff_view *)view;

	g_string_append_printf(out, "Diff · since %s", own->baseline->name);
	if (own->shown)
		g_string_append_printf(out, " · %s change%s", format_count(row_count(own)).text,
				       text_plural(row_count(own)));
	if (own->filter)
		g_string_append_printf(out, " · with '%s'", own->filter);
}

static void describe(struct view *view, GString *what, GString *why)
{
	const struct diff_view *own = (const struct diff_view *)view;
	const struct diff_row *row = row_at(own, own->current);

	if (!row)
		return;
	g_autofree char *subject = diff_subject(row);

	g_string_append_printf(what, "%s: %s", row->aspect, row->item);
	if (diff_is_demoted(row))
		g_string_append(what, " · ranked lower, as an old thread's sleep");
	g_string_append(why, subject);
	if (row->tids[BEFORE] != NONE)
		g_string_append_printf(why, " · was tid %" PRId64, row->tids[BEFORE]);
	if (row->tids[AFTER] != NONE)
		g_string_append_printf(why, " · is tid %" PRId64, row->tids[AFTER]);
	if (row->parent)
		g_string_append_printf(why, " · under %s", row->parent);
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, NULL,
		       "Enter show the thread  c path  \\ filter  / search  O maximise  ? help");
}

static const char *text_at(const struct view *view, int index)
{
	const struct diff_view *own = (const struct diff_view *)view;

	return words_of(own, row_at(own, index));
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	struct diff_view *own = (struct diff_view *)view;

	if (view_search(view, (struct listing){ text_at, row_count(own), &own->current }, text,
			direction, is_new))
		point(own);
}

static void diff_view_free(struct view *view)
{
	struct diff_view *own = (struct diff_view *)view;

	job_drop(own->job);
	g_clear_pointer(&own->shown, g_ptr_array_unref);
	g_string_free(own->scratch, TRUE);
	g_free(own->filter);
	g_free(own);
}

struct view *diff_view_new(struct stage *stage, const struct baseline *baseline)
{
	static const struct view_ops ops = { refresh,  draw,       act,    diff_view_free, title,
					     describe, draw_hints, search, filter };
	struct diff_view *own = g_new0(struct diff_view, 1);

	*own = (struct diff_view){ { &ops, stage }, baseline, .scratch = g_string_new(NULL) };
	return &own->view;
}
