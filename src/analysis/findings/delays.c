/* Threads that were ready, or due, and did not run; and cycles that overran. */
#include "analysis/findings/finder.h"
#include "analysis/path_summary.h"
#include "analysis/priority.h"
#include "analysis/thresholds.h"
#include "base/units.h"
#include "report/detail.h"
#include "report/why.h"

#define REAL_TIME_WEIGHT 100

static bool is_delay(const struct episode_record *episode)
{
	return episode->kind == EPISODE_LATE || episode->kind == EPISODE_PREEMPTED;
}

static double weight_of(const struct search *search, const struct episode_record *episode)
{
	bool is_kernel =
		catalog_thread(search->store->catalog, episode->head.thread)->flags & THREAD_KERNEL;

	if (is_real_time(episode->prio))
		return is_kernel ? REAL_TIME_WEIGHT / 10 : REAL_TIME_WEIGHT;
	return is_kernel ? 2 : 4;
}

/* What counts as late, for a thread of this priority on this machine. */
static int64_t bar_for(const struct search *search, int64_t prio)
{
	int64_t chosen = is_real_time(prio) ? thresholds.real_time : thresholds.late_wakeup;

	if (chosen != NONE)
		return chosen;
	return is_real_time(prio)
		       ? MIN(50 * search->usual_latency, 10 * MILLISECOND)
		       : CLAMP(200 * search->usual_latency, 2 * MILLISECOND, 25 * MILLISECOND);
}

/*
 * The kernel's daemons do not mind a late timer, and a thread that was made nice is meant to wait.
 */
static bool is_late(const struct search *search, const struct episode_record *episode,
		    const struct thread_entry *thread)
{
	return episode->prio <= NORMAL_PRIO &&
	       episode->head.dur - (thread->flags & THREAD_KERNEL ? episode->value : 0) >=
		       bar_for(search, episode->prio);
}

static uint64_t real_time_key(const struct search *search, const struct episode_record *episode,
			      const struct thread_entry *thread)
{
	return is_delay(episode) && is_real_time(episode->prio) && is_late(search, episode, thread)
		       ? key_by_name(thread)
		       : 0;
}

static uint64_t late_key(const struct search *search, const struct episode_record *episode,
			 const struct thread_entry *thread)
{
	return episode->kind == EPISODE_LATE && !is_real_time(episode->prio) &&
			       is_late(search, episode, thread)
		       ? key_by_name(thread)
		       : 0;
}

static uint64_t idle_key(const struct search *search G_GNUC_UNUSED,
			 const struct episode_record *episode, const struct thread_entry *thread)
{
	return is_delay(episode) && !is_real_time(episode->prio) &&
			       episode->head.dur - episode->value >= thresholds.ready_while_idle &&
			       !(thread->flags & THREAD_KERNEL)
		       ? key_by_name(thread)
		       : 0;
}

/* The greatest part of an episode's path. False if that is not known. */
static bool main_part(const struct search *search, const struct head *head, struct part *part)
{
	g_autoptr(GArray) parts = path_parts(search->store, head->thread, head->ts,
					     head->ts + head->dur, search->scan->progress);

	if (parts->len)
		*part = g_array_index(parts, struct part, 0);
	return parts->len && part->longest.state != PATH_UNKNOWN;
}

static GString *begin_summary(const struct search *search, const struct episode_record *episode)
{
	GString *text = text_about(search, episode->head.thread);

	if (is_real_time(episode->prio)) {
		describe_priority(g_string_append(text, " ("), episode->prio);
		g_string_append_c(text, ')');
	}
	return text;
}

static void finish(struct search *search, struct finding finding, GString *text,
		   const struct repeats *repeats, const struct part *part, int64_t waker)
{
	g_string_append(text, part->total > finding.head.dur / 10 * 8 ? ", because "
								      : ", most of all because ");
	part_describe(text, search->store, part, finding.head.thread, waker);
	append_repeats(text, repeats);
	finding.culprit = part_culprit(part, finding.head.thread);
	finding.relay = part->longest.head.thread;
	finding.cpu = part->longest.cpu == NO_CPU ? finding.cpu : part->longest.cpu;
	search_add(search, finding, text);
}

static void report_delay(struct search *search, const struct repeats *repeats)
{
	const struct episode_record *worst = &repeats->worst;
	const struct head *head = &worst->head;
	struct off_cpu off_cpu;
	struct part part;

	if (!main_part(search, head, &part) ||
	    !off_cpu_at(search->store, head->thread, head->ts + head->dur - 1, &off_cpu))
		return;

	GString *text = begin_summary(search, worst);
	int64_t culprit = part_culprit(&part, head->thread);
	bool is_inverted =
		is_real_time(worst->prio) && culprit &&
		priority_at(search->store, culprit, part.longest.head.ts).now > worst->prio;

	g_string_append_printf(
		text, worst->kind == EPISODE_LATE ? " ran %s late" : " was kept from a CPU for %s",
		format_duration(head->dur).text);
	if (is_inverted)
		g_string_append(text, " in spite of its higher priority");
	if (worst->kind == EPISODE_LATE && off_cpu.wait.source &&
	    part.longest.head.thread == head->thread && part.longest.late <= 0)
		describe_wake(search->store, &off_cpu.wait, g_string_append(text, " when "));
	finish(search,
	       finding_from(is_inverted                 ? FINDING_PRIORITY_INVERSION
			    : is_real_time(worst->prio) ? FINDING_RT_STARVED
							: FINDING_LATE_WAKEUP,
			    repeats, weight_of(search, worst)),
	       text, repeats, &part, off_cpu.wait.peer);
}

static void report_idle(struct search *search, const struct repeats *repeats)
{
	g_autoptr(GString) cpus = g_string_new(NULL);
	struct part part;

	if (!main_part(search, &repeats->worst.head, &part) ||
	    part.total < thresholds.ready_while_idle ||
	    !part_describe_idle_cpus(cpus, search->store, &part))
		return;

	GString *text = begin_summary(search, &repeats->worst);

	g_string_append_printf(text, " was ready for %s while %s",
			       format_duration(repeats->worst.head.dur).text, cpus->str);
	/* A little above a late wake-up, of which this says more. */
	finish(search,
	       finding_from(FINDING_READY_WHILE_IDLE, repeats,
			    weight_of(search, &repeats->worst) + 1),
	       text, repeats, &part, 0);
}

static uint64_t miss_key(const struct search *search, const struct episode_record *episode,
			 const struct thread_entry *thread)
{
	return episode->kind == EPISODE_MISS && episode->head.dur >= bar_for(search, episode->prio)
		       ? key_by_name(thread)
		       : 0;
}

static void report_miss(struct search *search, const struct repeats *repeats)
{
	const struct episode_record *worst = &repeats->worst;
	struct part part;

	if (!main_part(search, &worst->head, &part))
		return;

	GString *text = begin_summary(search, worst);

	g_string_append_printf(text, " missed its period of %s: one cycle took %s",
			       format_duration(worst->value).text,
			       format_duration(worst->head.dur).text);
	finish(search, finding_from(FINDING_MISSED_PERIOD, repeats, weight_of(search, worst) / 2),
	       text, repeats, &part, 0);
}

const struct finder finder_real_time = { real_time_key, report_delay };
const struct finder finder_late_wakeups = { late_key, report_delay };
const struct finder finder_idle_cpus = { idle_key, report_idle };
const struct finder finder_missed_periods = { miss_key, report_miss };
