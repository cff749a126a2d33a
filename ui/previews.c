#include "ui/previews.h"

bool previews_update(struct previews *previews, const struct feed_status *status, GError **error)
{
	if (!status->window || g_strcmp0(status->window, previews->path) == 0)
		return true;

	struct store *store = store_open(status->window, NULL, error);

	if (!store)
		return false;
	g_free(previews->path);
	previews->path = g_strdup(status->window);
	previews->range = provisional_range(store->catalog);
	/* The growing store's axis may reach a little past the last event. */
	if (store->catalog->trace.until == store->catalog->trace.expected)
		previews->range.to = FOREVER;
	previews->length = store->catalog->trace.until - previews->range.from;
	store_close(store);
	return true;
}

void previews_clear(struct previews *previews)
{
	g_clear_pointer(&previews->path, g_free);
}

static bool covers(const struct previews *previews, struct range view)
{
	return view.from >= previews->range.from && view.to <= previews->range.to;
}

static void ask(struct previews *previews, const struct feed *feed,
		const struct feed_status *status, int64_t at)
{
	/* The same request would only give the same window. */
	if (!status->takes_request || at == previews->asked_at)
		return;
	previews->asked_at = at;
	feed->ask(feed->data, at);
}

/* A view that fits easily in a window is to lie in one. Of a wider view, only the cursor is. */
static void ask_for_place(struct previews *previews, const struct feed *feed,
			  const struct feed_status *status, const struct place *place)
{
	struct range view = place->view;
	int64_t span = view.to - view.from;

	if (span <= previews->length / 4 * 3)
		ask(previews, feed, status, view.from + span / 2);
	else if (!range_holds(previews->range, place->cursor))
		ask(previews, feed, status, place->cursor);
}

bool previews_choose(struct previews *previews, const struct feed *feed,
		     const struct feed_status *status, const struct place *place, bool is_shown)
{
	if (!place) {
		ask(previews, feed, status, FOREVER);
		return previews->path != NULL;
	}

	bool has_moved = !ranges_equal(place->view, previews->view);

	previews->view = place->view;
	if (place->view.to <= status->until)
		return false;
	if (covers(previews, place->view))
		return true;
	/* The full index does not take a still view over until it has something at the cursor. */
	if (place->view.from < status->until &&
	    (has_moved || !is_shown || place->cursor < status->until))
		return false;
	ask_for_place(previews, feed, status, place);
	/* Until the right window comes, the store on show stays. */
	return is_shown || range_holds(previews->range, place->cursor);
}
