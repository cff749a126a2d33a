/* Sorting without holding the table: a page is the best rows beyond an anchor, found by a scan. */
#include "base/error.h"
#include "query/query.h"

#define SORTED_PAGE ((size_t)100000)

struct selection {
	struct store *store;
	const struct table *table;
	struct page_request request;
	GArray *rows;
	bool is_full; /* the first `size` rows are sorted, and a row must beat the last of them */
	struct cutoff cutoff;
};

bool order_parse(const struct table *table, const char *text, struct order *order, GError **error)
{
	order->descending = text[0] == '-';
	order->column = table_column(table, text + (text[0] == '-' || text[0] == '+'), error);
	return order->column != NULL;
}

static bool is_by_time(const struct table *table, struct order order)
{
	return !(table->flags & TABLE_SMALL) && (!order.column || order.column->slot == SLOT_TS);
}

int order_compare(struct store *store, struct order order, const int64_t *a, const int64_t *b)
{
	bool by_time = !order.column || (order.column->slot == SLOT_TS && !order.column->get);
	int result = by_time ? 0 : column_compare(store, order.column, order.descending, a, b);

	if (result)
		return result;
	result = a[SLOT_TS] != b[SLOT_TS] ? compare_ints(a[SLOT_TS], b[SLOT_TS])
					  : compare_ints(a[SLOT_ID], b[SLOT_ID]);
	return by_time && order.descending ? -result : result;
}

/* Orders two rows in the direction in which the page is read. */
static int compare_rows(const void *a, const void *b, void *data)
{
	const struct selection *selection = data;
	int result = order_compare(selection->store, selection->request.order, a, b);

	return selection->request.backwards ? -result : result;
}

static int64_t *row_at(const struct selection *selection, size_t index)
{
	return &g_array_index(selection->rows, int64_t, index * selection->table->width);
}

static bool goes_back_in_time(const struct page_request *request)
{
	return request->backwards != request->order.descending;
}

static void trim(struct selection *selection)
{
	const struct page_request *request = &selection->request;
	const struct column *column = request->order.column;

	g_array_sort_with_data(selection->rows, compare_rows, selection);
	selection->is_full = selection->rows->len >= request->size;
	if (!selection->is_full)
		return;
	g_array_set_size(selection->rows, (guint)request->size);
	const int64_t *worst = row_at(selection, request->size - 1);

	if (is_by_time(selection->table, request->order) && !goes_back_in_time(request))
		selection->cutoff.ts_to = worst[SLOT_TS] + 1;
	else if (column && column->get == get_known_dur && column->slot == SLOT_DUR &&
		 request->order.descending && !request->backwards)
		selection->cutoff.min_dur = worst[SLOT_DUR];
}

static bool collect(struct selection *selection, struct query query, GError **error)
{
	const struct page_request *request = &selection->request;

	query.scan.cutoff = &selection->cutoff;
	struct cursor *cursor = query_open(selection->store, &query, error);

	if (!cursor)
		return false;
	for (const int64_t *row; (row = cursor_next(cursor));) {
		if ((selection->is_full &&
		     compare_rows(row, row_at(selection, request->size - 1), selection) >= 0) ||
		    (request->anchor && compare_rows(row, request->anchor, selection) <= 0))
			continue;
		g_array_append_vals(selection->rows, row, 1);
		if (selection->rows->len >= request->size * (selection->is_full ? 2 : 1))
			trim(selection);
	}
	trim(selection);
	return cursor_close(cursor, error);
}

/* Scans only go forward, so look back through ever wider windows until the page is full. */
static bool collect_earlier(struct selection *selection, struct query query, GError **error)
{
	const struct trace_row *trace = &selection->store->catalog->trace;
	const int64_t *anchor = selection->request.anchor;
	int64_t floor = MAX(query.scan.ts_from, 0);
	int64_t to = MIN(scan_ts_to(&query.scan), (anchor ? anchor[SLOT_TS] : trace->until) + 1);
	int64_t width =
		trace->until / MAX(trace->events, 1) * (int64_t)MIN(selection->request.size, 1024) +
		1;

	for (; to > floor && !selection->is_full; width = MIN(width, FOREVER / 4) * 4) {
		query.scan.ts_to = to;
		query.scan.ts_from = to = MAX(to - width, floor);
		if (!collect(selection, query, error))
			return false;
	}
	return true;
}

static void reverse(const struct selection *selection)
{
	for (size_t i = 0, count = selection->rows->len; i < count / 2; i++)
		for (size_t slot = 0; slot < selection->table->width; slot++) {
			int64_t cell = row_at(selection, i)[slot];

			row_at(selection, i)[slot] = row_at(selection, count - 1 - i)[slot];
			row_at(selection, count - 1 - i)[slot] = cell;
		}
}

GArray *query_page(struct store *store, const struct query *query, struct page_request request,
		   GError **error)
{
	g_autoptr(GArray) rows =
		g_array_new(FALSE, FALSE, (guint)(query->table->width * sizeof(int64_t)));
	struct selection selection = {
		store, query->table, request, rows, false, { FOREVER, NONE }
	};
	struct query own = *query;
	bool by_time = is_by_time(query->table, request.order);
	bool is_earlier = by_time && goes_back_in_time(&request);

	own.scan.ordered = false;
	if (by_time && !is_earlier && request.anchor)
		own.scan.ts_from = MAX(own.scan.ts_from, request.anchor[SLOT_TS]);
	if (!(is_earlier ? collect_earlier : collect)(&selection, own, error))
		return NULL;
	if (request.backwards)
		reverse(&selection);
	return g_steal_pointer(&rows);
}

struct sorted_cursor {
	struct cursor cursor;
	struct query query;
	struct page_request request;
	GArray *page;
	size_t at;
	int64_t left;
};

static const int64_t *sorted_next(struct cursor *cursor)
{
	struct sorted_cursor *own = (struct sorted_cursor *)cursor;
	size_t width = cursor->table->width;

	if (own->left && own->at == own->request.size) {
		g_autoptr(GArray) previous = own->page;

		own->request.anchor = &g_array_index(previous, int64_t, (own->at - 1) * width);
		own->page = query_page(cursor->store, &own->query, own->request, &cursor->error);
		own->at = 0;
	}
	if (!own->left || !own->page || own->at == own->page->len)
		return NULL;
	own->left--;
	return &g_array_index(own->page, int64_t, own->at++ * width);
}

static void sorted_free(struct cursor *cursor)
{
	g_clear_pointer(&((struct sorted_cursor *)cursor)->page, g_array_unref);
	g_free(cursor);
}

struct cursor *query_open_sorted(struct store *store, const struct query *query, struct order order,
				 int64_t limit, GError **error)
{
	struct page_request request = { order, NULL, false,
					(size_t)CLAMP(limit, 1, (int64_t)SORTED_PAGE) };
	GArray *page = query_page(store, query, request, error);

	if (!page)
		return NULL;
	struct sorted_cursor *own = g_new0(struct sorted_cursor, 1);

	*own = (struct sorted_cursor){ { sorted_next, sorted_free, store, query->table, query->scan,
					 true },
				       *query,
				       request,
				       page,
				       0,
				       limit };
	return &own->cursor;
}
