/* Waits that should have been short: for locks, and uninterruptible ones. */
#include "analysis/findings/finder.h"
#include "analysis/path_summary.h"
#include "analysis/priority.h"
#include "analysis/stacks.h"
#include "analysis/thresholds.h"
#include "base/units.h"

#define INVERSION_WEIGHT 100

static void append_place(GString *text, struct store *store, const struct episode_record *episode)
{
	const char *object = store_name_or(store, episode->object, NULL);

	if (episode->call)
		g_string_append_printf(text, " in %s", store_string_or(store, episode->call, ""));
	if (object)
		g_string_append_printf(text, " (%s)", object);
	stack_describe(text, store, stack_of_sleeper, episode->head.thread, episode->head.ts,
		       ", from ");
}

/* Appends what the wait mostly came down to, unless that is the wait itself. Gives the culprit. */
static int64_t append_cause(GString *text, const struct search *search,
			    const struct episode_record *episode)
{
	const struct head *head = &episode->head;
	g_autoptr(GArray) parts = path_parts(search->store, head->thread, head->ts,
					     head->ts + head->dur, search->scan->progress);
	const struct part *part = parts->len ? &g_array_index(parts, struct part, 0) : NULL;

	if (!part || part->longest.head.thread == head->thread)
		return episode->peer;
	part_describe(g_string_append(text, "; meanwhile "), search->store, part, head->thread, 0);
	return part_culprit(part, head->thread);
}

static uint64_t inversion_key(const struct search *search, const struct episode_record *episode,
			      const struct thread_entry *thread)
{
	return (episode->kind == EPISODE_LOCK || episode->kind == EPISODE_DISK_SLEEP) &&
			       is_real_time(episode->prio) && episode->value > episode->prio &&
			       episode->head.dur >= CLAMP(50 * search->usual_latency, MILLISECOND,
							  10 * MILLISECOND)
		       ? key_by_name(thread)
		       : 0;
}

static void report_inversion(struct search *search, const struct repeats *repeats)
{
	const struct episode_record *worst = &repeats->worst;
	bool is_kernel =
		catalog_thread(search->store->catalog, worst->head.thread)->flags & THREAD_KERNEL;
	struct finding finding = finding_from(FINDING_PRIORITY_INVERSION, repeats,
					      is_kernel ? INVERSION_WEIGHT / 10 : INVERSION_WEIGHT);
	GString *text = text_about(search, worst->head.thread);

	g_string_append_printf(text, " was blocked for %s", format_duration(worst->head.dur).text);
	append_place(text, search->store, worst);
	thread_describe(g_string_append(text, " behind the lower priority of "), search->store,
			worst->peer);
	describe_rivalry(text, (struct priority){ worst->value, worst->value },
			 (struct priority){ worst->prio, worst->prio });
	finding.culprit = append_cause(text, search, worst);
	append_repeats(text, repeats);
	search_add(search, finding, text);
}

static uint64_t disk_sleep_key(const struct search *search G_GNUC_UNUSED,
			       const struct episode_record *episode,
			       const struct thread_entry *thread)
{
	return episode->kind == EPISODE_DISK_SLEEP && episode->head.dur >= thresholds.disk_sleep
		       ? key_by_name(thread)
		       : 0;
}

static void report_disk_sleep(struct search *search, const struct repeats *repeats)
{
	struct finding finding = finding_from(FINDING_LONG_DISK_SLEEP, repeats, 2);
	GString *text = text_about(search, finding.head.thread);

	g_string_append_printf(text, " was in uninterruptible sleep for %s",
			       format_duration(finding.head.dur).text);
	append_place(text, search->store, &repeats->worst);
	finding.culprit = append_cause(text, search, &repeats->worst);
	finding.cpu = NO_CPU;
	append_repeats(text, repeats);
	search_add(search, finding, text);
}

/* An address only means something within its process. */
static uint64_t lock_key(const struct search *search G_GNUC_UNUSED,
			 const struct episode_record *episode, const struct thread_entry *thread)
{
	bool is_futex = episode->kind == EPISODE_LOCK &&
			g_strcmp0(store_string(search->store, episode->call), "futex") == 0;

	if (episode->kind != EPISODE_LOCK || !episode->peer)
		return 0;
	return hash_step(
		       hash_step(hash_step(1, thread->host), is_futex ? (uint64_t)thread->pid : 0),
		       (uint64_t)episode->object) |
	       1;
}

static void report_convoy(struct search *search, const struct repeats *repeats)
{
	int64_t span = MAX(repeats->to - repeats->from, 1);

	if (!repeats->has_several || repeats->count < 3 ||
	    repeats->total < MAX(thresholds.lock_convoy, span / 5))
		return;

	struct finding finding = finding_from(FINDING_LOCK_CONVOY, repeats, 0);
	GString *text = g_string_new(NULL);

	g_string_printf(text,
			"Threads queued %s times for one lock (%s), for %s in all within %s; ",
			format_count(repeats->count).text,
			store_name_or(search->store, repeats->worst.object, "not named"),
			format_duration(repeats->total).text, format_duration(span).text);
	thread_describe(text, search->store, finding.head.thread);
	g_string_append_printf(text, " waited longest, %s", format_duration(finding.head.dur).text);
	stack_describe(text, search->store, stack_of_sleeper, finding.head.thread, finding.head.ts,
		       ", in ");
	g_string_append(text, ", until ");
	thread_describe(text, search->store, repeats->worst.peer);
	g_string_append(text, " released it");
	finding.culprit = repeats->worst.peer;
	finding.cpu = NO_CPU;
	finding.score = repeats->total;
	search_add(search, finding, text);
}

const struct finder finder_inversions = { inversion_key, report_inversion };
const struct finder finder_disk_sleeps = { disk_sleep_key, report_disk_sleep };
const struct finder finder_convoys = { lock_key, report_convoy, .weighs_total = true };
