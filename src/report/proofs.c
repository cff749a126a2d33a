#include "report/proofs.h"

#include "analysis/cause.h"
#include "base/units.h"
#include "report/part_words.h"
#include "report/template.h"

#define DELAY "{victim} was due or ready for {dur} before it ran[ on CPU {cpu}]"
#define WAIT "{victim} waited {dur}[ in {call}][ ({object})][, until {peer} woke it]"
#define SPAWNS "{victim} started {0:count} children in {dur}"
#define LOGGED "the kernel logged: {0:name}"

/* For the kinds that have no cause of their own. */
static const char *const symptom_proofs[FINDING_KINDS] = {
	[FINDING_LATE_WAKEUP] = DELAY,
	[FINDING_RT_STARVED] = DELAY,
	[FINDING_PRIORITY_INVERSION] = DELAY,
	[FINDING_MISSED_PERIOD] = "a cycle of {victim} took {dur}, where its period is {0:time}",
	[FINDING_READY_WHILE_IDLE] = DELAY,
	[FINDING_LONG_DISK_SLEEP] = WAIT,
	[FINDING_SLOW_REQUEST] =
		"a request of {victim} took {dur}, where the median is {0:time|0 ns}",
	[FINDING_SLOW_SPAN] = "{object} took {dur}, where the median of {1:count} is {0:time|0 ns}",
	[FINDING_SERIAL_SPAWNS] = SPAWNS,
	[FINDING_THREAD_CHURN] = SPAWNS,
	[FINDING_BUSY_POLLING] = "{victim} made {0:count} calls in {dur} that found nothing",
	[FINDING_LOST_EVENTS] = "{0:count|some} events are missing[ on CPU {cpu}], over {dur}",
	[FINDING_SLOW_CONNECT] = WAIT,
	[FINDING_HUNG_TASK] = LOGGED,
	[FINDING_SOFT_LOCKUP] = LOGGED,
	[FINDING_RCU_STALL] = LOGGED,
	[FINDING_KERNEL_OOPS] = LOGGED,
	[FINDING_IO_ERROR] = LOGGED,
	[FINDING_TIMER_LATENCY] =
		"timerlat measured {dur} on CPU {cpu}[, {0:time} of it from {peer}]",
	[FINDING_OS_NOISE] = "osnoise measured {dur} on CPU {cpu}[, {0:time} of it from {peer}]",
	[FINDING_HARDWARE_LATENCY] = "hwlat measured {dur} on CPU {cpu}, with interrupts off",
};

static const char *template_for(const struct finding *finding, const struct instance *instance)
{
	const struct cause *cause = cause_by_id(instance->cause);

	if (finding->kind == FINDING_PRIORITY_INVERSION &&
	    (instance->proof == EPISODE_LOCK || instance->proof == EPISODE_DISK_SLEEP))
		return WAIT;
	if (!cause || finding->kind == FINDING_SLOW_SPAN)
		return symptom_proofs[finding->kind];

	int64_t proof = 0;

	while (proof < instance->proof && cause->proofs[proof + 1])
		proof++;
	return cause->proofs[proof];
}

static void add_line(GArray *lines, const struct instance *instance, GString *text)
{
	explanation_add(lines,
			(struct explanation_line){ LINE_PART, instance->head.dur, instance->head,
						   instance->culprit, instance->cpu,
						   instance->cause },
			text);
}

static bool has_namesakes(const struct store *store, const struct finding *finding)
{
	const struct thread_entry *lead =
		catalog_thread(store->catalog, finding->worst.head.thread);

	for (size_t i = 0; i < PROOF_ROWS && finding->proofs[i].head.id; i++) {
		const struct thread_entry *other =
			catalog_thread(store->catalog, finding->proofs[i].head.thread);

		if (other != lead && other->name == lead->name)
			return true;
	}
	return false;
}

static void add_onset(GArray *lines, struct store *store, const struct finding *finding)
{
	GString *text = g_string_new("from here, ");
	struct instance whole = finding->worst;

	whole.head =
		(struct head){ finding->from, finding->to - finding->from, whole.head.thread, 0 };
	template_fill_instance(text, store, "{victim}", &whole);
	if (has_namesakes(store, finding) && !cause_has(whole.cause, TRAIT_EVERYDAY))
		g_string_append(text, " and others of that name");
	g_string_append_printf(text, " lost up to %s in a second",
			       format_duration(finding->peak).text);
	if (finding->usual != NONE)
		g_string_append_printf(text, ", against %s before",
				       finding->usual > finding->peak / 1000
					       ? format_duration(finding->usual).text
					       : "none");
	add_line(lines, &whole, text);
}

static void add_part(GArray *lines, struct store *store, const struct finding *finding)
{
	const struct path_row *row = &finding->part.longest;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "for %s of the worst, ", format_duration(finding->part.total).text);
	part_describe(text, store, &finding->part, 0, 0);
	add_line(lines,
		 &(struct instance){ row->head, row->cause, .culprit = row->culprit,
				     .cpu = row->cpu },
		 text);
}

GArray *finding_proofs(struct store *store, const struct finding *finding)
{
	GArray *lines = explanation_new();

	if (finding->peak && finding->count > 1)
		add_onset(lines, store, finding);
	for (size_t i = 0; i < PROOF_ROWS && finding->proofs[i].head.id; i++) {
		GString *text = g_string_new(NULL);

		template_fill_instance(text, store, template_for(finding, &finding->proofs[i]),
				       &finding->proofs[i]);
		add_line(lines, &finding->proofs[i], text);
	}
	if (finding->part.total)
		add_part(lines, store, finding);
	return lines;
}
