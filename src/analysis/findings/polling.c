/* Programs that wait the wrong way: by the clock, or by asking again and again. */
#include "analysis/findings/finder.h"
#include "analysis/stacks.h"
#include "analysis/thresholds.h"
#include "analysis/tree.h"
#include "base/units.h"

#define LEAST_POLLING (20 * MILLISECOND)
#define POLL_SPACING (MILLISECOND / 2)

static uint64_t sleep_key(const struct search *search, const struct episode_record *episode,
			  const struct thread_entry *thread)
{
	const struct thread_entry *waiter = catalog_thread(search->store->catalog, episode->peer);

	return episode->kind == EPISODE_NAPS && waiter
		       ? hash_step(key_by_name(thread), waiter->name) | 1
		       : 0;
}

/* As in "lttng start; sleep 10; lttng stop", which is how long to record. */
static bool paces_recording(struct store *store, const struct episode_record *episode)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, episode->head.thread);

	if (!g_str_equal(store_string_or(store, thread->name, ""), "sleep"))
		return false;
	for (int64_t id = 1; (thread = catalog_thread(store->catalog, id)); id++)
		if (thread->parent == episode->peer && is_tracer(store, thread))
			return true;
	return false;
}

static void report_sleep(struct search *search, const struct repeats *repeats)
{
	const struct episode_record *worst = &repeats->worst;

	if (repeats->values < thresholds.fixed_sleep || paces_recording(search->store, worst))
		return;

	struct finding finding = finding_from(FINDING_FIXED_SLEEP, repeats, 0);
	GString *text = text_about(search, worst->head.thread);

	g_string_append_printf(text, " slept for a fixed %s",
			       format_duration(worst->head.dur).text);
	stack_describe(text, search->store, stack_of_sleeper, worst->head.thread, worst->head.ts,
		       " in ");
	g_string_append(text, " while ");
	thread_describe(text, search->store, worst->peer);
	g_string_append(text, " waited for it");
	if (repeats->values > worst->head.dur + worst->head.dur / 100)
		g_string_append_printf(text, "; such sleeps took %s in all",
				       format_duration(repeats->values).text);
	finding.culprit = worst->head.thread;
	finding.head.thread = worst->peer;
	finding.cpu = NO_CPU;
	finding.total = repeats->values;
	finding.score = repeats->values / 2;
	search_add(search, finding, text);
}

static uint64_t polling_key(const struct search *search G_GNUC_UNUSED,
			    const struct episode_record *episode, const struct thread_entry *thread)
{
	return episode->kind == EPISODE_POLLING && episode->value > episode->head.dur / POLL_SPACING
		       ? key_by_name(thread)
		       : 0;
}

static void report_polling(struct search *search, const struct repeats *repeats)
{
	const struct episode_record *worst = &repeats->worst;

	if (repeats->total < LEAST_POLLING || worst->head.dur < LEAST_POLLING / 2)
		return;

	struct finding finding = finding_from(FINDING_BUSY_POLLING, repeats, 0);
	GString *text = text_about(search, worst->head.thread);

	g_string_append_printf(
		text, " polled busily for %s: %s calls in a row, such as %s, found nothing",
		format_duration(worst->head.dur).text, format_count(worst->value).text,
		store_string_or(search->store, worst->call, "?"));
	append_repeats(text, repeats);
	finding.score = repeats->total / 4;
	search_add(search, finding, text);
}

const struct finder finder_fixed_sleeps = { sleep_key, report_sleep, .weighs_total = true };
const struct finder finder_polling = { polling_key, report_polling, .weighs_total = true };
