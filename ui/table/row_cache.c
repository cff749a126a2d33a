#include "ui/table/row_cache.h"

#include "base/error.h"
#include "ui/core/actions.h"

#define PAGE_ROWS 512
#define MAX_ROWS (8 * PAGE_ROWS)

/* How far from the cursor's row to look for one of the current thread's. */
#define NEARBY_ROWS 64

struct fetch {
	struct job job;
	struct table_query query;
	int64_t *anchor; /* a row, or NULL for the table's ends */
	bool includes_anchor, wants_before, wants_after;
	bool extends; /* the rows are added to the cache, and do not replace it */
	bool is_jump, is_at_cursor;
	char *search;
	GArray *before, *after;
};

static GArray *fetch_page(struct fetch *fetch, struct store *store, bool backwards,
			  const char *search)
{
	struct query query = table_query_borrow(&fetch->query, &fetch->job.progress);
	struct page_request request = { table_query_order(&fetch->query, query.table),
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

	table_query_clear(&fetch->query);
	g_clear_pointer(&fetch->before, g_array_unref);
	g_clear_pointer(&fetch->after, g_array_unref);
	g_free(fetch->anchor);
	g_free(fetch->search);
}

static void start(struct row_cache *cache, struct ui_state *ui, const struct table_query *query,
		  struct fetch wanted, const int64_t *anchor)
{
	job_drop(cache->fetch);
	wanted.job = (struct job){ run, clear };
	wanted.query = table_query_copy(query);
	wanted.anchor = anchor ? g_memdup2(anchor, query->table->width * sizeof *anchor) : NULL;
	cache->fetch = g_memdup2(&wanted, sizeof wanted);
	g_clear_pointer(&cache->error, g_free);
	ui_submit(ui, QUEUE_SLOW, &cache->fetch->job);
}

void row_cache_clear(struct row_cache *cache)
{
	job_drop(cache->fetch);
	g_clear_pointer(&cache->rows, g_array_unref);
	g_free(cache->error);
	*cache = (struct row_cache){ 0 };
}

void row_cache_go(struct row_cache *cache, struct ui_state *ui, const struct table_query *query,
		  enum destination where)
{
	g_autofree int64_t *instant = g_new0(int64_t, query->table->width);
	const int64_t *row = row_cache_row(cache, cache->current);
	struct fetch wanted = { .wants_before = true, .wants_after = true };

	instant[SLOT_TS] = ui->place.cursor;
	instant[SLOT_ID] = -1;
	if (where == GO_STAY &&
	    (!row || query->table->flags & TABLE_SMALL || (cache->has_start && !cache->current)))
		where = GO_FIRST;
	wanted.wants_before = where != GO_FIRST;
	wanted.wants_after = where != GO_LAST;
	wanted.includes_anchor = where == GO_STAY;
	wanted.is_at_cursor = where == GO_CURSOR;
	start(cache, ui, query, wanted,
	      where == GO_STAY     ? row
	      : where == GO_CURSOR ? instant
				   : NULL);
}

void row_cache_search(struct row_cache *cache, struct ui_state *ui, const struct table_query *query,
		      const char *text, int direction)
{
	struct fetch wanted = { .wants_before = direction < 0,
				.search = g_strdup(text),
				.is_jump = true };

	start(cache, ui, query, wanted, row_cache_row(cache, cache->current));
}

/* The row at the cursor: the current thread's if one is under way, and else the next to start. */
static int row_at_cursor(const struct row_cache *cache, const struct ui_state *ui)
{
	int64_t cursor = ui->place.cursor;
	int next = 0;

	while (next < row_cache_count(cache) - 1 && row_cache_row(cache, next)[SLOT_TS] < cursor)
		next++;
	for (int i = next; i >= MAX(next - NEARBY_ROWS, 0) && row_cache_row(cache, i); i--) {
		const int64_t *row = row_cache_row(cache, i);

		if (row[SLOT_THREAD] == ui->place.thread && row[SLOT_TS] <= cursor &&
		    cursor - row[SLOT_TS] < MAX(dur_extent(row[SLOT_DUR]), 1))
			return i;
	}
	return next;
}

void row_cache_follow_cursor(struct row_cache *cache, struct ui_state *ui,
			     const struct table_query *query)
{
	const int64_t *first = row_cache_row(cache, 0),
		      *last = row_cache_row(cache, row_cache_count(cache) - 1);
	int64_t cursor = ui->place.cursor;

	if (first && (!cache->fetch || cache->fetch->extends) &&
	    (cache->has_start || first[SLOT_TS] < cursor) &&
	    (cache->has_end || last[SLOT_TS] > cursor))
		cache->current = row_at_cursor(cache, ui);
	else
		row_cache_go(cache, ui, query, GO_CURSOR);
}

static void trim(struct row_cache *cache, bool keep_start)
{
	int excess = row_cache_count(cache) - MAX_ROWS;

	if (excess <= 0)
		return;
	g_array_remove_range(cache->rows, keep_start ? MAX_ROWS : 0, (guint)excess);
	*(keep_start ? &cache->has_end : &cache->has_start) = false;
	cache->current -= keep_start ? 0 : excess;
	cache->top -= keep_start ? 0 : excess;
}

static void replace(struct row_cache *cache, const struct fetch *fetch, int page)
{
	int line =
		fetch->includes_anchor && !fetch->search ? cache->current - cache->top : page / 2;

	g_clear_pointer(&cache->rows, g_array_unref);
	cache->width = fetch->query.table->width;
	cache->rows = g_array_new(FALSE, FALSE, (guint)(cache->width * sizeof(int64_t)));
	cache->has_start = cache->has_end = true;
	cache->current = 0;
	cache->top = -line;
	cache->has_moved = fetch->is_jump;
	if (fetch->includes_anchor)
		g_array_append_vals(cache->rows, fetch->anchor, 1);
}

static void take(struct row_cache *cache, struct ui_state *ui, const struct fetch *fetch, int page)
{
	if (fetch->job.error) {
		if (!fetch->search)
			cache->error = g_strdup(error_is(fetch->job.error, ERROR_CANCELLED)
							? "Cancelled. Enter tries again."
							: fetch->job.error->message);
		return;
	}
	if (fetch->search && !fetch->includes_anchor) {
		ui_say(ui, "No row %s this one matches '%s'.",
		       fetch->wants_before ? "above" : "below", fetch->search);
		return;
	}
	if (!fetch->extends)
		replace(cache, fetch, page);
	if (fetch->before) {
		g_array_prepend_vals(cache->rows, fetch->before->data, fetch->before->len);
		cache->current += (int)fetch->before->len;
		cache->top += (int)fetch->before->len;
		cache->has_start = fetch->before->len < PAGE_ROWS;
	}
	if (fetch->after) {
		g_array_append_vals(cache->rows, fetch->after->data, fetch->after->len);
		cache->has_end = fetch->after->len < PAGE_ROWS;
	}
	trim(cache, fetch->before != NULL);
	if (fetch->is_at_cursor)
		cache->current = row_at_cursor(cache, ui);
}

void row_cache_refresh(struct row_cache *cache, struct ui_state *ui,
		       const struct table_query *query, int page)
{
	if (job_is_done(cache->fetch)) {
		take(cache, ui, cache->fetch, page);
		job_drop(g_steal_pointer(&cache->fetch));
	}
	int count = row_cache_count(cache), margin = MIN(2 * page, PAGE_ROWS / 2);

	cache->current = CLAMP(cache->current, 0, MAX(count - 1, 0));
	keep_in_view(&cache->top, cache->current, page, count);
	if (cache->fetch || cache->error || !count)
		return;
	if (!cache->has_end && cache->current + margin >= count)
		start(cache, ui, query, (struct fetch){ .wants_after = true, .extends = true },
		      row_cache_row(cache, count - 1));
	else if (!cache->has_start && cache->current < margin)
		start(cache, ui, query, (struct fetch){ .wants_before = true, .extends = true },
		      row_cache_row(cache, 0));
}

void row_cache_jump(struct row_cache *cache, struct ui_state *ui, const struct table_query *query,
		    bool to_end)
{
	row_cache_go(cache, ui, query, to_end ? GO_LAST : GO_FIRST);
	cache->fetch->is_jump = true;
}
