#include "report/finding_words.h"

#include "analysis/cause.h"
#include "base/text.h"
#include "base/units.h"
#include "report/detail.h"
#include "report/part_words.h"
#include "report/priority_words.h"
#include "report/provisional.h"
#include "report/template.h"
#include "report/tracer_words.h"

#define WHO "{victim}[ ({real_time})]"
#define BECAUSE ", [{mostly} ]because {part}{repeats}"
#define WAIT "{dur}[ in {call}][ ({object})][, from {stack}]"
#define MEANWHILE "[; meanwhile {elsewhere}]{repeats}"
#define NOISE "[: {culprit} ran for {0:time}][: {object} took {0:time}]"
#define LOGGED ": \"{0:name}\"{reports}"
#define CHILDREN "({such_as}{object|?}, {1:time|0 ns} each){repeats}"

/* For the kinds that are symptoms. Any other finding has its cause's summary. */
static const char *const summaries[FINDING_KINDS] = {
	[FINDING_LATE_WAKEUP] = WHO " {delay}[ when {wake}]" BECAUSE,
	[FINDING_RT_STARVED] = WHO " {delay}[ when {wake}]" BECAUSE,
	[FINDING_PRIORITY_INVERSION] =
		WHO " {delay} in spite of its higher priority[ when {wake}]" BECAUSE,
	[FINDING_MISSED_PERIOD] =
		WHO " missed its period of {0:time}: one cycle took {dur}" BECAUSE,
	[FINDING_READY_WHILE_IDLE] = WHO " was ready for {dur} while {idle_cpus}" BECAUSE,
	[FINDING_LONG_DISK_SLEEP] = "{victim} was in uninterruptible sleep for " WAIT MEANWHILE,
	[FINDING_SLOW_REQUEST] = "{request}" BECAUSE,
	[FINDING_SLOW_SPAN] = "{object} took {dur}[ in {victim}], where the typical one takes "
			      "{0:time|0 ns}[, [{mostly} ]because {part}]{repeats}",
	[FINDING_LOCK_CONVOY] =
		"Threads queued {count} times for one lock[ ({object})], for {total} in all within "
		"{span}; {victim} waited longest, {dur}[, in {stack}][, behind {culprit}]",
	[FINDING_SERIAL_SPAWNS] = "{victim} ran {0:count} {children} one after another, waiting "
				  "for each, in {dur} " CHILDREN,
	[FINDING_THREAD_CHURN] =
		"{victim} started {0:count} short-lived {children} in {dur} " CHILDREN,
	[FINDING_BUSY_POLLING] = "{victim} polled busily for {dur}: {0:count} calls in a row, such "
				 "as {call|?}, found nothing{repeats}",
	[FINDING_LOST_EVENTS] = "{loss}",
	[FINDING_SLOW_CONNECT] = "{victim} spent {total} of its {0:time} waiting for the network "
				 "in connect[, on {object}]{repeats}",
	[FINDING_HUNG_TASK] =
		"The kernel found {victim|a task} hung in uninterruptible sleep" LOGGED,
	[FINDING_SOFT_LOCKUP] = "The kernel found CPU {cpu|?} locked up[, running {victim}]" LOGGED,
	[FINDING_RCU_STALL] = "The kernel found that a CPU had stalled RCU" LOGGED,
	[FINDING_KERNEL_OOPS] = "The kernel crashed" LOGGED,
	[FINDING_IO_ERROR] = "The disk {object|?} failed a request" LOGGED,
	[FINDING_TIMER_LATENCY] = "{victim} woke {dur} late on CPU {cpu}" NOISE "{repeats}",
	[FINDING_OS_NOISE] = "{victim} lost CPU {cpu} for {dur} at a stretch" NOISE "{repeats}",
	[FINDING_HARDWARE_LATENCY] =
		"The hardware, its firmware or a hypervisor stopped CPU {cpu} for {dur}{repeats}",
};

static const char blocked_summary[] =
	"{victim} was blocked for " WAIT " behind the lower priority of {peer}{rivalry}" MEANWHILE;

#define ISOLATE "Move other work and interrupts off CPU {cpu}"

static const char *const advice[FINDING_KINDS] = {
	[FINDING_LATE_WAKEUP] = "See what held it up with: ttop why --tid {tid} --at {middle}",
	[FINDING_RT_STARVED] = "Move the more urgent work off its CPU, or raise its priority",
	[FINDING_PRIORITY_INVERSION] =
		"Make what {victim} waits for inherit its priority, or stop sharing it",
	[FINDING_MISSED_PERIOD] =
		"Set that cycle against a typical one with: ttop cycles --tid {tid}",
	[FINDING_READY_WHILE_IDLE] = "Check which CPUs it may use with: taskset -p {tid}",
	[FINDING_LONG_DISK_SLEEP] =
		"See what it waited for with: ttop why --tid {tid} --at {middle}",
	[FINDING_SLOW_REQUEST] =
		"Follow it from end to end with: ttop path --tid {tid} --from {start} --to {end}",
	[FINDING_SLOW_SPAN] =
		"See what happened within it with: ttop table events --from {start} --to {end}",
	[FINDING_SERIAL_SPAWNS] = "Do the work in one process, or run the processes side by side",
	[FINDING_THREAD_CHURN] = "Keep a pool of workers, and do not start one for each job",
	[FINDING_BUSY_POLLING] =
		"Wait in poll or epoll_wait with a time-out, and do not ask again at once",
	[FINDING_LOST_EVENTS] = "Record again with larger buffers or fewer events",
	[FINDING_SLOW_CONNECT] =
		"Keep the connection open, or connect side by side; check how far the peer is",
	[FINDING_HUNG_TASK] = "Its call trace follows in the log: ttop table messages",
	[FINDING_SOFT_LOCKUP] =
		"The log's next lines say where it spins; in a guest, check its host too",
	[FINDING_RCU_STALL] =
		"The log's next lines name the CPU and what it ran: ttop table messages",
	[FINDING_KERNEL_OOPS] =
		"Save the report from ttop table messages, and reboot: the kernel may be unsound",
	[FINDING_IO_ERROR] =
		"Check the disk and its path (smartctl -a), and then the file system on it",
	[FINDING_TIMER_LATENCY] = ISOLATE,
	[FINDING_OS_NOISE] = ISOLATE,
	[FINDING_HARDWARE_LATENCY] =
		"Look for system management interrupts and power saving in the firmware's settings",
};

static void put_loss(GString *out, struct store *store, const struct finding *finding)
{
	if (finding->worst.proof == GAP_DAMAGED)
		g_string_append_printf(out, "The trace is damaged (%s)",
				       store_string_or(store, finding->worst.object, "?"));
	else if (finding->amount)
		g_string_append_printf(out, "%s events were lost",
				       format_count(finding->amount).text);
	else
		g_string_append(out, "Events were lost");
	g_string_append_printf(out, " in %s place%s", format_count(finding->count).text,
			       text_plural(finding->count));
	if (finding->total)
		g_string_append_printf(out, ", so %s of the streams' time is in doubt",
				       format_duration(finding->total).text);
	if (finding->worst.proof == GAP_LOST)
		g_string_append_printf(out, "; record with a greater %s",
				       tracer_words(store)->buffer);
}

/* The culprit stands for all threads of its name that were alive at the worst moment. */
static void put_namesakes(GString *out, struct store *store, const struct finding *finding)
{
	const struct thread_entry *culprit = catalog_thread(store->catalog, finding->worst.culprit),
				  *thread;
	int64_t ts = finding->worst.head.ts, count = 0;

	for (int64_t id = 1; culprit && (thread = catalog_thread(store->catalog, id)); id++)
		count += thread != culprit && thread->name == culprit->name &&
			 thread->host == culprit->host && thread->ts <= ts &&
			 thread_end(store->catalog, thread) > ts;
	if (count)
		g_string_append_printf(out, " and %s more of that name", format_count(count).text);
}

/* Says what woke the victim, unless the path's part is about that already. */
static void put_wake(GString *out, struct store *store, const struct finding *finding)
{
	const struct head *head = &finding->worst.head;
	const struct path_row *row = &finding->part.longest;
	struct off_cpu off_cpu;

	if (finding->worst.proof == EPISODE_LATE && row->head.thread == head->thread &&
	    row->late <= 0 && off_cpu_at(store, head->thread, head->ts + head->dur - 1, &off_cpu))
		describe_wake(store, &off_cpu.wait, out);
}

static void put_request(GString *out, struct store *store, const struct instance *request)
{
	static const char *const templates[][2] = {
		{ "{victim} was answered in {dur}[ by {peer}][ at {object}], not the usual "
		  "{0:time|0 ns}",
		  "{victim} has waited {dur} for an answer[ from {peer}][ at {object}], where "
		  "{0:time|0 ns} is usual" },
		{ "{victim} answered in {dur}[ at {object}], not the usual {0:time|0 ns}",
		  "{victim} has not answered for {dur}[ at {object}], where {0:time|0 ns} is "
		  "usual" },
	};

	template_fill_instance(out, store,
			       templates[request->figures[REQUEST_SIDE] == SIDE_SERVER]
					[request->figures[REQUEST_OUTCOME] == OUTCOME_PENDING],
			       request);
}

/* For the commands that advice gives. */
static bool fill_argument(GString *out, struct store *store, const struct head *head,
			  const char *slot)
{
	if (g_str_equal(slot, "tid"))
		text_append_int(out, get_tid(store, &head->ts, SLOT_THREAD));
	else if (g_str_equal(slot, "start"))
		g_string_append_printf(out, "%" PRId64 "ns", head->ts);
	else if (g_str_equal(slot, "middle"))
		g_string_append_printf(out, "%" PRId64 "ns", head->ts + head->dur / 2);
	else if (g_str_equal(slot, "end"))
		g_string_append_printf(out, "%" PRId64 "ns", head->ts + head->dur);
	else
		return false;
	return true;
}

static bool fill_path_slot(GString *out, struct store *store, const struct finding *finding,
			   const char *slot)
{
	const struct instance *worst = &finding->worst;
	const struct part *part = &finding->part;
	bool is_elsewhere = part->total && part->longest.head.thread != worst->head.thread;

	if (g_str_equal(slot, "part") && part->total)
		part_describe(out, store, part, worst->head.thread, worst->peer);
	else if (g_str_equal(slot, "elsewhere") && is_elsewhere)
		part_describe(out, store, part, worst->head.thread, 0);
	else if (g_str_equal(slot, "mostly"))
		g_string_append(out, part->total > worst->head.dur / 10 * 8 ? "" : "most of all");
	else if (g_str_equal(slot, "idle_cpus"))
		part_describe_idle_cpus(out, store, part);
	else if (g_str_equal(slot, "wake"))
		put_wake(out, store, finding);
	else
		return g_str_equal(slot, "part") || g_str_equal(slot, "elsewhere");
	return true;
}

static bool fill_slot(GString *out, struct store *store, const struct finding *finding,
		      const char *slot)
{
	const struct instance *worst = &finding->worst;
	const struct head *head = &worst->head;

	if (g_str_equal(slot, "real_time") && is_real_time(worst->prio))
		describe_priority(out, worst->prio);
	else if (g_str_equal(slot, "delay"))
		g_string_append_printf(out,
				       worst->proof == EPISODE_LATE ? "ran %s late"
								    : "was kept from a CPU for %s",
				       format_duration(head->dur).text);
	else if (g_str_equal(slot, "rivalry"))
		describe_rivalry(out, (struct priority){ worst->figures[0], worst->figures[0] },
				 (struct priority){ worst->prio, worst->prio });
	else if (g_str_equal(slot, "children"))
		g_string_append(out, worst->proof & SPAWNS_PROCESSES ? "processes" : "threads");
	else if (g_str_equal(slot, "such_as"))
		g_string_append(out, worst->proof & SPAWNS_ONE_NAME ? "" : "such as ");
	else if (g_str_equal(slot, "reports") && finding->count > 1)
		g_string_append_printf(out, "; %s such reports", format_count(finding->count).text);
	else if (g_str_equal(slot, "namesakes"))
		put_namesakes(out, store, finding);
	else if (g_str_equal(slot, "loss"))
		put_loss(out, store, finding);
	else if (g_str_equal(slot, "request"))
		put_request(out, store, worst);
	else if (g_str_equal(slot, "requester") && worst->culprit && worst->culprit != worst->peer)
		thread_describe(out, store, worst->culprit);
	else
		return g_str_equal(slot, "real_time") || g_str_equal(slot, "requester") ||
		       fill_argument(out, store, head, slot) || g_str_equal(slot, "reports") ||
		       fill_path_slot(out, store, finding, slot);
	return true;
}

static const char *summary_of(const struct finding *finding)
{
	int64_t episode = finding->worst.proof;

	if (finding->kind == FINDING_PRIORITY_INVERSION &&
	    (episode == EPISODE_LOCK || episode == EPISODE_DISK_SLEEP))
		return blocked_summary;
	if (finding->kind < FINDING_KINDS && summaries[finding->kind])
		return summaries[finding->kind];
	return causes[finding->worst.cause]->summary;
}

static const char *stuck_where(const struct catalog *catalog)
{
	if (provisional_ends_early(catalog))
		return "waiting where the indexed stretch ends";
	return is_cut(catalog) ? "waiting where this cut ends" : "stuck at the end";
}

/* What holds for a sum of lost time, whatever its cause. */
static void add_circumstances(GString *out, struct store *store, const struct finding *finding)
{
	const struct head *head = &finding->worst.head;
	int64_t others = finding->victims - 1;

	if (head->dur && !head->ts && is_cut(store->catalog))
		g_string_append(out, "; that began before this cut, so it lasted longer");
	else if (head->dur && head->ts + head->dur >= store->catalog->trace.until)
		g_string_append_printf(out, "; it was still %s, since %s",
				       stuck_where(store->catalog),
				       format_time(head->ts, 3, false).text);
	if (others && finding->total_of_all > finding->total)
		g_string_append_printf(
			out, "; %s other thread%s lost %s", format_count(others).text,
			text_plural(others),
			format_duration(finding->total_of_all - finding->total).text);
}

void finding_describe(GString *out, struct store *store, const struct finding *finding)
{
	const struct thread_entry *victim =
		catalog_thread(store->catalog, finding->worst.head.thread);
	int64_t container = victim ? thread_details(store->catalog, victim).container : 0;

	template_fill(out, store, summary_of(finding), finding, fill_slot);
	if (finding->count_of_all && finding->worst.evidence == EVIDENCE_INFERRED)
		g_string_append(out, " (inferred)");
	if (container)
		g_string_append_printf(out, "; it runs in the container %s",
				       store_string_or(store, container, "?"));
	if (finding->peak || finding->kind == FINDING_LONG_DISK_SLEEP)
		add_circumstances(out, store, finding);
	if (finding->request.head.thread)
		put_request(g_string_append(out, "; so "), store, &finding->request);
}

bool finding_advise(GString *out, struct store *store, const struct finding *finding)
{
	const struct cause *cause = cause_by_id(finding->worst.cause);
	const char *template = finding->kind < FINDING_KINDS ? advice[finding->kind] : NULL;

	if (cause && !template)
		template = cause->advice;
	if (template)
		template_fill(out, store, template, finding, fill_slot);
	return template != NULL;
}

char *findings_none_text(const struct catalog *catalog)
{
	bool has_switches = catalog->trace.recorded & RECORDED_SWITCHES;
	bool has_wakeups = catalog->trace.recorded & RECORDED_WAKEUPS;

	if (has_switches && has_wakeups)
		return g_strdup("Nothing stands out.");
	return g_strdup_printf(
		"Nothing stands out. But without %s events, this trace cannot show delays.",
		has_switches  ? "sched_waking"
		: has_wakeups ? "sched_switch"
			      : "sched_switch and sched_waking");
}
