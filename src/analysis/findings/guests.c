/* A guest's threads that lost their CPU to its host's. */
#include "analysis/findings/finder.h"
#include "analysis/path_summary.h"
#include "base/units.h"

#define LEAST_STOLEN (20 * MILLISECOND)

static uint64_t key(const struct survey *survey G_GNUC_UNUSED, const struct episode_record *episode,
		    const struct thread_entry *thread)
{
	return episode->kind == EPISODE_STOLEN
		       ? hash_step(key_by_name(thread), (uint64_t)thread->id) | 1
		       : 0;
}

static void report(struct survey *survey, const struct fold *fold)
{
	int64_t thread = fold->worst.head.thread;

	if (fold->total < LEAST_STOLEN)
		return;

	g_autoptr(GArray) parts =
		path_parts(survey->store, thread, fold->from, fold->to, survey->scan->progress);
	struct finding finding = finding_from(FINDING_VCPU_PREEMPTED, fold, 0);
	GString *text = text_about(survey, thread);

	g_string_append_printf(text, " lost %s of %s while its virtual CPU was preempted",
			       format_duration(fold->total).text,
			       format_duration(fold->to - fold->from).text);
	for (guint i = 0; i < parts->len && !finding.culprit; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);

		if (part->longest.head.thread != thread || part->longest.state != PATH_PREEMPTED ||
		    cpu_host(part->longest.cpu) != cpu_host(fold->worst.cpu) ||
		    !(finding.culprit = part_culprit(part, thread)))
			continue;
		part_describe(g_string_append(text, ": "), survey->store, part, thread, 0);
	}
	finding.head = (struct head){ fold->from, fold->to - fold->from, thread, 0 };
	finding.score = 4 * fold->total;
	survey_add(survey, finding, text);
}

const struct finder finder_guests = { key, report, .weighs_total = true };
