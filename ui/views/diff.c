#include "ui/views/diff.h"

#include "base/error.h"
#include "base/text.h"
#include "query/safe_file.h"
#include "report/diff_words.h"
#include "tables/diff.h"
#include "ui/table/saver.h"
#include "ui/views/diff_line.h"
#include "ui/widgets/strip.h"

#define ROOM_FOR_HEADLINES 14

/* The orders that < and > step through. Names go up and figures go down, unless reversed. */
static const struct {
	const char *name, *column;
	bool is_figure;
} orders[] = {
	{ "change", "weight", true }, { "aspect", "aspect" },      { "subject", "subject" },
	{ "item", "item" },           { "ratio", "#ratio", true },
};

#define ORDERS ((int)G_N_ELEMENTS(orders))

struct diff_job {
	struct job job;
	const struct baseline *baseline;
	struct diff *diff;
};

struct diff_view {
	struct view view;
	const struct baseline *baseline;
	struct diff_job *job;
	unsigned generation; /* ui->generation when the job began */
	GArray *shown; /* the table's rows that pass the filter, or NULL until they have come */
	char *filter;
	int order; /* an index into `orders` */
	bool is_reversed;
	char *keywords; /* of the row that a search looked at last */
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
	own->generation = own->view.ui->generation;
	ui_submit(own->view.ui, QUEUE_SLOW, &own->job->job);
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
	if (index >= row_count(own))
		return NULL;
	return diff_table_source(
		&g_array_index(own->shown, int64_t, (size_t)index * table_diff.width));
}

static struct query shown_query(const struct diff_view *own)
{
	struct query query = diff_table_query(own->job->diff);

	query.texts[0] = own->filter;
	return query;
}

static struct order shown_order(const struct diff_view *own)
{
	return (struct order){ table_column(&table_diff, orders[own->order].column, NULL),
			       orders[own->order].is_figure != own->is_reversed };
}

/* The comparison is in memory, so filtering and sorting it need no job. */
static void choose_rows(struct diff_view *own)
{
	struct query query = shown_query(own);
	struct page_request all = { shown_order(own), .size = own->job->diff->rows->len + 1 };

	own->shown = query_page(own->view.ui->store, &query, all, NULL);
	own->current = own->top = 0;
}

/* The headlines, wrapped. The caller frees them. */
static GPtrArray *lead_lines(const struct diff_view *own)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) headlines =
		own->shown ? diff_headlines(own->job->diff) : g_ptr_array_new();

	for (guint i = 0; i < headlines->len && own->view.height >= ROOM_FOR_HEADLINES; i++)
		text_wrap(lines, headlines->pdata[i], own->view.width - 3, 0);
	return lines;
}

/* The lines above the rows: the summary, the notes and the columns' titles. */
static int head_height(const struct diff_view *own)
{
	g_autoptr(GPtrArray) lead = lead_lines(own);
	int wanted = own->shown ? (int)(lead->len + own->job->diff->notes->len) + 2 : 0;

	return MIN(wanted, MAX(own->view.height / 3, 1));
}

static void refresh(struct view *view)
{
	struct diff_view *own = (struct diff_view *)view;

	/* Moving a finished store into place cancels every job. */
	if (ui_catalog(view->ui)->trace.complete &&
	    (!own->job || (was_cancelled(own) && own->generation != view->ui->generation)))
		ask(own);
	if (!own->shown && job_is_done(own->job) && !own->job->job.error)
		choose_rows(own);
	keep_in_view(&own->top, own->current, MAX(view->height - head_height(own), 1),
		     row_count(own));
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
	const struct diff_view *own = (const struct diff_view *)view;
	int head = head_height(own), index = own->top;
	g_autoptr(GPtrArray) lead = lead_lines(own);

	for (int y = 0; y < head - 1; y++) {
		int note = y - (int)lead->len;
		g_autofree char *text = note < 0 ? g_strdup(lead->pdata[y])
					: note   ? diff_note_text(own->job->diff, (guint)note - 1)
						 : diff_summary(own->job->diff);

		canvas_text(canvas, 2, y, text, note < 0 ? LOOK_BOLD : note ? INK_READY : INK_DIM);
	}
	if (!row_count(own)) {
		draw_notice(canvas_part(canvas, 0, head, canvas.width, canvas.height - head),
			    notice(own));
		return;
	}
	diff_line_draw_titles(canvas_line(canvas, head - 1));
	for (int y = head; y < canvas.height && row_at(own, index); y++, index++)
		diff_line_draw(canvas_line(canvas, y), row_at(own, index), index == own->current,
			       view->has_focus);
	if (row_at(own, index))
		canvas_put(canvas, canvas.width - 1, canvas.height - 1, u'▼', INK_DIM);
}

/* Puts the thread and the cursor on the current row. NULL if this trace has no such thread. */
static const struct thread_entry *point(const struct diff_view *own)
{
	struct ui_state *ui = own->view.ui;
	const struct diff_row *row = row_at(own, own->current);
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), row->thread);

	if (!thread)
		return NULL;
	int64_t end = thread_end(ui_catalog(ui), thread), ts = ui->place.cursor;

	if (row->ts != NONE)
		ts = row->ts;
	else if (ts < thread->ts || ts >= end)
		ts = thread->ts + (end - thread->ts) / 2;
	ui->place.thread = thread->id;
	ui_set_cursor(ui, ts);
	return thread;
}

static void open_row(const struct diff_view *own)
{
	struct ui_state *ui = own->view.ui;
	const struct diff_row *row = row_at(own, own->current);
	const struct thread_entry *thread = catalog_thread(ui_catalog(ui), row->thread);

	if (!thread) {
		ui_say(ui, "%s",
		       diff_status(row) ? "That thread is gone: only the earlier trace has it."
					: "The trace does not say which thread that was.");
		return;
	}
	ui_remember(ui);
	if (thread->flags & THREAD_FORKED)
		ui_frame(ui, (struct range){ thread->ts, thread_end(ui_catalog(ui), thread) });
	point(own);
	ui_post_request(ui, REQUEST_TIMELINE, NULL);
}

static void filter(struct view *view, const char *text)
{
	struct diff_view *own = (struct diff_view *)view;

	g_free(own->filter);
	own->filter = *text ? g_strdup(text) : NULL;
	g_clear_pointer(&own->shown, g_array_unref);
}

static void sort(struct diff_view *own, int order, bool is_reversed)
{
	own->order = (order + ORDERS) % ORDERS;
	own->is_reversed = is_reversed;
	g_clear_pointer(&own->shown, g_array_unref);
}

static bool arrange(struct diff_view *own, enum action action)
{
	if (action == ACT_SORT_NEXT || action == ACT_SORT_PREVIOUS)
		sort(own, own->order + (action == ACT_SORT_NEXT ? 1 : -1), false);
	else if (action == ACT_REVERSE)
		sort(own, own->order, !own->is_reversed);
	else if (action == ACT_SAVE)
		ui_post_request(own->view.ui, REQUEST_PROMPT, "save ");
	else
		return false;
	return true;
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
	if (arrange(own, action))
		return true;
	if (action == ACT_OPEN) {
		open_row(own);
		return true;
	}
	own->current = CLAMP(own->current + step, 0, row_count(own) - 1);
	/*
	 * The browser applies these actions to the current thread, so make that the row's thread.
	 */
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
	if (own->order || own->is_reversed)
		g_string_append_printf(out, " · by %s%s", orders[own->order].name,
				       own->is_reversed ? ", reversed" : "");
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
		g_string_append(what, " · ranked lower, as a bystander or an old thread's sleep");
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
		       "Enter show the thread  c path  </> sort  \\ filter  S save  / search  O "
		       "maximise  ? help");
}

static const char *text_at(const struct view *view, int index)
{
	struct diff_view *own = (struct diff_view *)view;

	g_free(own->keywords);
	own->keywords = diff_keywords(row_at(own, index));
	return own->keywords;
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	struct diff_view *own = (struct diff_view *)view;

	if (view_search(view, (struct listing){ text_at, row_count(own), &own->current }, text,
			direction, is_new))
		point(own);
}

static void sort_by_name(struct diff_view *own, const char *name)
{
	for (int order = 0; order < ORDERS; order++)
		if (g_str_equal(name + (*name == '-'), orders[order].name)) {
			sort(own, order, (*name == '-') != orders[order].is_figure);
			return;
		}
	ui_say(own->view.ui, "Sort by change, aspect, subject, item or ratio.");
}

struct saving {
	const struct diff_view *view;
	enum format format;
};

static bool write_rows(void *data, struct store *store, FILE *file, GError **error)
{
	const struct saving *saving = data;
	struct query query = shown_query(saving->view);
	struct cursor *cursor =
		query_open_sorted(store, &query, shown_order(saving->view), INT64_MAX, error);

	return cursor && export_rows(file, saving->format, cursor, INT64_MAX, true, error);
}

static void save(const struct diff_view *own, const char *name, bool may_replace)
{
	struct ui_state *ui = own->view.ui;
	struct saving saving = { own, save_format(name) };
	g_autofree char *path = save_path(name);
	g_autoptr(GError) error = NULL;

	if (!*name)
		ui_say(ui, "Name a file, such as changes.csv.");
	else if (!own->shown)
		ui_say(ui, "Not saved: the comparison is not done.");
	else if (!save_file(ui->store, path, may_replace ? SAVE_REPLACING : SAVE_NEW, write_rows,
			    &saving, &error))
		ui_say(ui, "Not saved: %s", error->message);
	else
		ui_say(ui, "Saved %s", path);
}

static bool command(struct view *view, const char *name, const char *argument)
{
	if (g_str_equal(name, "sort"))
		sort_by_name((struct diff_view *)view, *argument ? argument : "-change");
	else if (g_str_has_prefix(name, "save"))
		save((const struct diff_view *)view, argument, g_str_has_suffix(name, "!"));
	else
		return false;
	return true;
}

static int rows_to(const struct view *view, int y)
{
	const struct diff_view *own = (const struct diff_view *)view;

	return y < head_height(own) ? 0 : own->top + y - head_height(own) - own->current;
}

static void diff_view_free(struct view *view)
{
	struct diff_view *own = (struct diff_view *)view;

	job_drop(own->job);
	g_clear_pointer(&own->shown, g_array_unref);
	g_free(own->keywords);
	g_free(own->filter);
	g_free(own);
}

struct view *diff_view_new(struct ui_state *ui, const struct baseline *baseline)
{
	static const struct view_ops ops = {
		refresh, draw,   act,     diff_view_free,    title, describe, draw_hints,
		search,  filter, command, .rows_to = rows_to
	};
	struct diff_view *own = g_new0(struct diff_view, 1);

	*own = (struct diff_view){ { &ops, ui }, baseline };
	return &own->view;
}
