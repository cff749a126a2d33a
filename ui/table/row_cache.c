#include "ui/table/row_cache.h"

#include "base/error.h"
#include "ui/core/actions.h"

#define PAGE_ROWS 512
#define MAX_ROWS (8 * PAGE_ROWS)

/* How far from the cursor's row to look for one of the current thread's. */
#define NEARBY_ROWS 64

struct fetch {
	struct job job;
	struct question question;
	int64_t *anchor; /* a row, or NULL for the table's ends */
	bool includes_anchor, wants_before, wants_after;
	bool extends; /* the window, instead of replacing it */
	bool is_jump, is_at_cursor;
	char *search;
	GArray *before, *after;
};

static GArray *fetch_page(struct fetch *fetch, struct store *store, bool backwards,
			  const char *search)
{
	struct query query = question_query(&fetch->question, &fetch->job.progress);
	struct page_request request = { question_order(&fetch->question, query.table),
					fetch->anchor, backwards, search ? 1 : PAGE_ROWS };

	query.texts[1] = search;
	return fetch->job.error ? NULL : query_page(store, &query, request, &fetch->job.error);
}

static bool find_match(struct fetch *fetch, struct store *store)
{
	g_autoptr(GArray) found = fetch_page(fetch, store, fetch->wants_before, fetch->search);

	if (!found || !found->len)
		return false;
	g_free(fetch->anchor);
	fetch->anchor = g_memdup2(found->data, g_array_get_element_size(found));
	fetch->includes_anchor = fetch->wants_before = fetch->wants_after = true;
	return true;
}

static void run(struct job *job, struct store *store)
{
	struct fetch *fetch = (struct fetch *)job;

	if (fetch->search && !find_match(fetch, store))
		return;
	if (fetch->wants_before)
		fetch->before = fetch_page(fetch, store, true, NULL);
	if (fetch->wants_after)
		fetch->after = fetch_page(fetch, store, false, NULL);
}

static void clear(struct job *job)
{
	struct fetch *fetch = (struct fetch *)job;

	question_clear(&fetch->question);
	g_clear_pointer(&fetch->before, g_array_unref);
	g_clear_pointer(&fetch->after, g_array_unref);
	g_free(fetch->anchor);
	g_free(fetch->search);
}

static void start(struct window *window, struct stage *stage, const struct question *question,
		  struct fetch wanted, const int64_t *anchor)
{
	job_drop(window->fetch);
	wanted.job = (struct job){ run, clear };
	wanted.question = question_copy(question);
	wanted.anchor = anchor ? g_memdup2(anchor, question->table->width * sizeof *anchor) : NULL;
	window->fetch = g_memdup2(&wanted, sizeof wanted);
	g_clear_pointer(&window->error, g_free);
	stage_submit(stage, PACE_SLOW, &window->fetch->job);
}

void window_clear(struct window *window)
{
	job_drop(window->fetch);
	g_clear_pointer(&window->rows, g_array_unref);
	g_free(window->error);
	*window = (struct window){ 0 };
}

void window_go(struct window *window, struct stage *stage, const struct question *question,
	       enum destination where)
{
	g_autofree int64_t *instant = g_new0(int64_t, question->table->width);
	const int64_t *row = window_row(window, window->current);
	struct fetch wanted = { .wants_before = true, .wants_after = true };

	instant[SLOT_TS] = stage->place.cursor;
	instant[SLOT_ID] = -1;
	if (where == GO_STAY && (!row || question->table->flags & TABLE_SMALL ||
				 (window->has_start && !window->current)))
		where = GO_FIRST;
	wanted.wants_before = where != GO_FIRST;
	wanted.wants_after = where != GO_LAST;
	wanted.includes_anchor = where == GO_STAY;
	wanted.is_at_cursor = where == GO_CURSOR;
	start(window, stage, question, wanted,
	      where == GO_STAY     ? row
	      : where == GO_CURSOR ? instant
				   : NULL);
}

void window_search(struct window *window, struct stage *stage, const struct question *question,
		   const char *text, int direction)
{
	struct fetch wanted = { .wants_before = direction < 0,
				.search = g_strdup(text),
				.is_jump = true };

	start(window, stage, question, wanted, window_row(window, window->current));
}

/* The row at the cursor: the current thread's if one is under way, and else the next to start. */
static int row_at_cursor(const struct window *window, const struct stage *stage)
{
	int64_t cursor = stage->place.cursor;
	int next = 0;

	while (next < window_count(window) - 1 && window_row(window, next)[SLOT_TS] < cursor)
		next++;
	for (int i = next; i >= MAX(next - NEARBY_ROWS, 0) && window_row(window, i); i--) {
		const int64_t *row = window_row(window, i);

		if (row[SLOT_THREAD] == stage->place.thread && row[SLOT_TS] <= cursor &&
		    cursor - row[SLOT_TS] < MAX(dur_extent(row[SLOT_DUR]), 1))
			return i;
	}
	return next;
}

void window_follow_cursor(struct window *window, struct stage *stage,
			  const struct question *question)
{
	const int64_t *first = window_row(window, 0),
		      *last = window_row(window, window_count(window) - 1);
	int64_t cursor = stage->place.cursor;

	if (first && (!window->fetch || window->fetch->extends) &&
	    (window->has_start || first[SLOT_TS] < cursor) &&
	    (window->has_end || last[SLOT_TS] > cursor))
		window->current = row_at_cursor(window, stage);
	else
		window_go(window, stage, question, GO_CURSOR);
}

static void trim(struct window *window, bool keep_start)
{
	int excess = window_count(window) - MAX_ROWS;

	if (excess <= 0)
		return;
	g_array_remove_range(window->rows, keep_start ? MAX_ROWS : 0, (guint)excess);
	*(keep_start ? &window->has_end : &window->has_start) = false;
	window->current -= keep_start ? 0 : excess;
	window->top -= keep_start ? 0 : excess;
}

static void replace(struct window *window, const struct fetch *fetch, int page)
{
	int line =
		fetch->includes_anchor && !fetch->search ? window->current - window->top : page / 2;

	g_clear_pointer(&window->rows, g_array_unref);
	window->width = fetch->question.table->width;
	window->rows = g_array_new(FALSE, FALSE, (guint)(window->width * sizeof(int64_t)));
	window->has_start = window->has_end = true;
	window->current = 0;
	window->top = -line;
	window->has_moved = fetch->is_jump;
	if (fetch->includes_anchor)
		g_array_append_vals(window->rows, fetch->anchor, 1);
}

static void take(struct window *window, struct stage *stage, const struct fetch *fetch, int page)
{
	if (fetch->job.error) {
		if (!fetch->search)
			window->error = g_strdup(error_is(fetch->job.error, ERROR_CANCELLED)
							 ? "Cancelled. Enter tries again."
							 : fetch->job.error->message);
		return;
	}
	if (fetch->search && !fetch->includes_anchor) {
		stage_say(stage, "No row %s this one matches '%s'.",
			  fetch->wants_before ? "above" : "below", fetch->search);
		return;
	}
	if (!fetch->extends)
		replace(window, fetch, page);
	if (fetch->before) {
		g_array_prepend_vals(window->rows, fetch->before->data, fetch->before->len);
		window->current += (int)fetch->before->len;
		window->top += (int)fetch->before->len;
		window->has_start = fetch->before->len < PAGE_ROWS;
	}
	if (fetch->after) {
		g_array_append_vals(window->rows, fetch->after->data, fetch->after->len);
		window->has_end = fetch->after->len < PAGE_ROWS;
	}
	trim(window, fetch->before != NULL);
	if (fetch->is_at_cursor)
		window->current = row_at_cursor(window, stage);
}

void window_refresh(struct window *window, struct stage *stage, const struct question *question,
		    int page)
{
	if (job_is_done(window->fetch)) {
		take(window, stage, window->fetch, page);
		job_drop(g_steal_pointer(&window->fetch));
	}
	int count = window_count(window), margin = MIN(2 * page, PAGE_ROWS / 2);

	window->current = CLAMP(window->current, 0, MAX(count - 1, 0));
	keep_in_view(&window->top, window->current, page, count);
	if (window->fetch || window->error || !count)
		return;
	if (!window->has_end && window->current + margin >= count)
		start(window, stage, question,
		      (struct fetch){ .wants_after = true, .extends = true },
		      window_row(window, count - 1));
	else if (!window->has_start && window->current < margin)
		start(window, stage, question,
		      (struct fetch){ .wants_before = true, .extends = true },
		      window_row(window, 0));
}

void window_jump(struct window *window, struct stage *stage, const struct question *question,
		 bool to_end)
{
	window_go(window, stage, question, to_end ? GO_LAST : GO_FIRST);
	window->fetch->is_jump = true;
}
