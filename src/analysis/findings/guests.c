/* A guest's threads that lost their CPU to its host's. */
#include "analysis/findings/finder.h"
#include "analysis/path_summary.h"
#include "base/units.h"

#define LEAST_STOLEN (20 * MILLISECOND)

static uint64_t key(const struct search *search G_GNUC_UNUSED, const struct episode_record *episode,
		    const struct thread_entry *thread)
{
	return episode->kind == EPISODE_STOLEN
		       ? hash_step(key_by_name(thread), (uint64_t)thread->id) | 1
		       : 0;
}

static void report(struct search *search, const struct repeats *repeats)
{
	int64_t thread = repeats->worst.head.thread;

	if (repeats->total < LEAST_STOLEN)
		return;

	g_autoptr(GArray) parts = path_parts(search->store, thread, repeats->from, repeats->to,
					     search->scan->progress);
	struct finding finding = finding_from(FINDING_VCPU_PREEMPTED, repeats, 0);
	GString *text = text_about(search, thread);

	g_string_append_printf(text, " lost %s of %s while its virtual CPU was preempted",
			       format_duration(repeats->total).text,
			       format_duration(repeats->to - repeats->from).text);
	for (guint i = 0; i < parts->len && !finding.culprit; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);

		if (part->longest.head.thread != thread || part->longest.state != PATH_PREEMPTED ||
		    cpu_host(part->longest.cpu) != cpu_host(repeats->worst.cpu) ||
		    !(finding.culprit = part_culprit(part, thread)))
			continue;
		part_describe(g_string_append(text, ": "), search->store, part, thread, 0);
	}
	finding.head = (struct head){ repeats->from, repeats->to - repeats->from, thread, 0 };
	finding.score = 4 * repeats->total;
	search_add(search, finding, text);
}

const struct finder finder_guests = { key, report, .weighs_total = true };
