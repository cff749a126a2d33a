#include "analysis/requests.h"

#define MOST_KEPT 2000
/* What is typical is taken from this long before and after a request. */
#define NEIGHBOURHOOD (10 * SECOND)
#define MOST_LIKE 20000
#define LEAST_LIKE 5

static GArray *new_list(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct request_record));
}

static int longest_first(const void *a, const void *b)
{
	const struct head *left = a, *right = b;

	return left->dur != right->dur ? compare_ints(dur_extent(right->dur), dur_extent(left->dur))
				       : compare_heads(a, b);
}

static bool is_sound(const struct store *store, const struct request_record *request)
{
	return catalog_thread(store->catalog, request->head.thread) && is_time(request->head.ts) &&
	       is_time(dur_extent(request->head.dur));
}

static void keep_longest(GArray *list)
{
	g_array_sort(list, longest_first);
	g_array_set_size(list, MIN(list->len, MOST_KEPT));
}

GArray *requests_longest(struct store *store, const struct scan *scan, int64_t least)
{
	GArray *list = new_list();
	struct scan within = scan_within(scan);
	struct cursor *cursor = cursor_open(store, table_named("requests"), &within, NULL);

	for (const struct request_record *request; (request = (const void *)cursor_next(cursor));) {
		if (dur_extent(request->head.dur) >= least && is_sound(store, request))
			g_array_append_vals(list, request, 1);
		if (list->len == 2 * MOST_KEPT)
			keep_longest(list);
	}
	cursor_close(cursor, NULL);
	keep_longest(list);
	return list;
}

GArray *requests_of_thread(struct store *store, int64_t thread, int64_t from, int64_t to)
{
	GArray *list = new_list();
	struct scan scan = scan_all();

	scan.from = from;
	scan.to = to;

	struct cursor *cursor = cursor_open(store, table_named("requests"), &scan, NULL);

	for (const struct request_record *request; (request = (const void *)cursor_next(cursor));)
		if (request->head.thread == thread && is_sound(store, request))
			g_array_append_vals(list, request, 1);
	cursor_close(cursor, NULL);
	return list;
}

uint64_t request_service_key(const struct catalog *catalog, const struct request_record *request)
{
	const struct thread_entry *thread = catalog_thread(catalog, request->head.thread);
	const int64_t traits[] = { thread->host, leader_of(catalog, thread)->name, request->side,
				   catalog_name(catalog, request->service) };

	return hash_bytes(0, traits, sizeof traits) | 1;
}

GArray *requests_like(struct store *store, const struct request_record *request,
		      struct progress *progress)
{
	GArray *list = new_list();
	uint64_t key = request_service_key(store->catalog, request);
	struct scan scan = scan_all();

	scan.from = request->head.ts - NEIGHBOURHOOD;
	scan.to = request_end(request) + NEIGHBOURHOOD;
	scan.progress = progress;

	struct cursor *cursor = cursor_open(store, table_named("requests"), &scan, NULL);

	for (const struct request_record *other;
	     list->len < MOST_LIKE && (other = (const void *)cursor_next(cursor));)
		if (other->outcome == OUTCOME_ANSWERED && other->side == request->side &&
		    is_sound(store, other) && request_service_key(store->catalog, other) == key)
			g_array_append_vals(list, other, 1);
	cursor_close(cursor, NULL);
	g_array_sort(list, longest_first);
	return list;
}

int64_t requests_typical(const GArray *like)
{
	return like->len < LEAST_LIKE
		       ? NONE
		       : g_array_index(like, struct request_record, like->len / 2).head.dur;
}
