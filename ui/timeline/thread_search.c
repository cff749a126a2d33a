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

bool thread_search(struct ui_state *ui, const char *text, int direction, bool is_new)
{
	int64_t count = (int64_t)catalog_count(ui_catalog(ui), ROWS_THREADS), matches = 0;
	const struct thread_entry *best = NULL;
	int best_quality = 0;

	for (int64_t i = 1; i <= count; i++) {
		int64_t id =
			is_new ? i
			       : ((ui->place.thread - 1 + direction * i) % count + count) % count +
					 1;
		const struct thread_entry *thread = catalog_thread(ui_catalog(ui), id);
		int quality = match_quality(ui->store, thread, text);

		matches += quality > 0;
		if (quality > best_quality && (is_new || !best)) {
			best = thread;
			best_quality = quality;
		}
	}
	if (!best) {
		ui_say(ui, "No thread's name, tid or program matches '%s'.", text);
		return false;
	}
	ui_remember(ui);
	ui->place.thread = best->id;
	if (ui->place.cursor < best->ts || ui->place.cursor >= thread_end(ui_catalog(ui), best))
		ui_set_cursor(ui, best->ts);
	if (matches > 1)
		ui_say(ui, "%s threads match; n and N go through them.",
		       format_count(matches).text);
	return true;
}
