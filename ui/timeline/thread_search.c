#include "ui/timeline/thread_search.h"

#include "analysis/tree.h"
#include "base/text.h"

/* 2 for the very name or tid, 1 for a part of a name or program, else 0. */
static int match_quality(struct store *store, const struct thread_entry *thread, const char *text)
{
	if (thread->flags & THREAD_IDLE || !thread_matches(store, thread, text))
		return 0;
	return g_ascii_strcasecmp(store_string_or(store, thread->name, ""), text) == 0 ? 2 : 1;
}

bool thread_search(struct stage *stage, const char *text, int direction, bool is_new)
{
	int64_t count = (int64_t)catalog_count(stage_catalog(stage), ROWS_THREADS), matches = 0;
	const struct thread_entry *best = NULL;
	int best_quality = 0;

	for (int64_t i = 1; i <= count; i++) {
		int64_t id = is_new ? i
				    : ((stage->place.thread - 1 + direction * i) % count + count) %
						      count +
					      1;
		const struct thread_entry *thread = catalog_thread(stage_catalog(stage), id);
		int quality = match_quality(stage->store, thread, text);

		matches += quality > 0;
		if (quality > best_quality && (is_new || !best)) {
			best = thread;
			best_quality = quality;
		}
	}
	if (!best) {
		stage_say(stage, "No thread's name, tid or program matches '%s'.", text);
		return false;
	}
	stage_remember(stage);
	stage->place.thread = best->id;
	if (stage->place.cursor < best->ts ||
	    stage->place.cursor >= thread_end(stage_catalog(stage), best))
		stage_set_cursor(stage, best->ts);
	if (matches > 1)
		stage_say(stage, "%s threads match; n and N go through them.",
			  format_count(matches).text);
	return true;
}
