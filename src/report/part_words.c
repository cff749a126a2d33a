#include "report/part_words.h"

#include "analysis/cause.h"
#include "analysis/stacks.h"
#include "base/intmap.h"
#include "query/threads.h"
#include "report/priority_words.h"
#include "report/template.h"
#include "store/lane_reader.h"

#define MAX_INTERVALS 20000
#define LISTED_CPUS 8

/* Appends where a thread spent most of its time on a CPU during the part. */
static void append_activity(GString *out, struct store *store, int64_t thread,
			    const struct part *part)
{
	struct intmap times = { 0 };
	struct lane_reader reader;
	const struct interval *at;
	int64_t ts = part->from, total = 0, user = 0, most = 0, call = 0;

	lane_reader_init(&reader, store, lane_id(LANE_THREAD, thread));
	for (int step = 0;
	     step < MAX_INTERVALS && (at = lane_seek(&reader, ts)) && at->ts < part->to;
	     step++, ts = at->end) {
		int64_t dur = MIN(at->end, part->to) - MAX(at->ts, ts);

		if (at->info.state != STATE_USER && at->info.state != STATE_SYSCALL)
			continue;
		total += dur;
		user += at->info.state == STATE_USER ? dur : 0;

		int64_t sum = (int64_t)intmap_get(&times, at->info.label) + dur;

		if (!at->info.label || sum <= 0)
			continue;
		intmap_set(&times, at->info.label, (uint64_t)sum);
		call = sum > most ? at->info.label : call;
		most = MAX(most, sum);
	}
	if (most > total / 3 && most >= user)
		g_string_append_printf(out, ", %sin %s", most > total / 10 * 9 ? "" : "mostly ",
				       store_string_or(store, call, "a call"));
	else if (user > total / 2 && store->catalog->trace.recorded & RECORDED_SYSCALLS)
		g_string_append(out,
				user > total / 10 * 9 ? ", in user code" : ", mostly in user code");
	lane_reader_clear(&reader);
	intmap_clear(&times);
}

/* "it", or the thread's name and what it is to the subject. `goes_on` closes the aside. */
static void append_actor(GString *out, struct store *store, const struct part *part,
			 int64_t subject, int64_t waker, bool goes_on)
{
	int64_t thread = part->longest.head.thread;

	if (thread == subject) {
		g_string_append(out, "it");
		return;
	}
	thread_describe(out, store, thread);
	if (part->has_namesakes)
		g_string_append(out, " and others of that name");
	else if (thread == waker)
		g_string_append(out,
				goes_on ? ", which had to wake it," : ", which had to wake it");
}

static void describe_holding(GString *out, struct store *store, const struct part *part,
			     int64_t subject, int64_t waker)
{
	const struct path_row *row = &part->longest;
	int64_t middle = row->head.ts + row->head.dur / 2;
	struct priority theirs = priority_at(store, row->culprit, middle),
			own = priority_at(store, row->head.thread, middle);

	thread_describe(out, store, row->culprit);
	if (part->has_culprit_namesakes)
		g_string_append(out, " and others of that name");
	if (row->head.thread != subject) {
		g_string_append(out, " starved ");
		append_actor(out, store, part, subject, waker, false);
	}
	g_string_append_printf(out, "%s CPU %" PRId64,
			       row->head.thread == subject ? " held" : ", by holding",
			       cpu_number(row->cpu));
	if (theirs.now != NONE && own.now != NONE && theirs.now != own.now)
		g_string_append(out, theirs.now < own.now ? " at a higher priority"
							  : " at a lower priority");
	describe_rivalry(out, theirs, own);
	append_activity(out, store, row->culprit, part);
	stack_describe(out, store, stack_of_calls, row->culprit, middle, ", at ");
}

static void describe_ready(GString *out, struct store *store, const struct part *part,
			   int64_t subject, int64_t waker)
{
	const struct path_row *row = &part->longest;
	struct interval held;

	if (row->culprit && !row->object) {
		describe_holding(out, store, part, subject, waker);
		return;
	}
	append_actor(out, store, part, subject, waker, true);
	if (row->cpu == NO_CPU) {
		g_string_append(out, " waited for a CPU");
		return;
	}
	g_string_append_printf(out, " waited for CPU %" PRId64, cpu_number(row->cpu));
	if (row->object)
		g_string_append_printf(out, ", which was in interrupts (%s)",
				       store_name_or(store, row->object, "?"));
	else if (lane_interval_at(store, lane_id(LANE_CPU, row->cpu), row->head.ts, &held) &&
		 held.info.state == STATE_IDLE)
		g_string_append(out, " to wake from idle");
}

static void describe_late_timer(GString *out, struct store *store, const struct path_row *row,
				int64_t subject)
{
	struct interval wait, held;

	g_string_append(out, row->head.thread == subject ? "its timer" : "the timer of ");
	if (row->head.thread != subject)
		thread_describe(out, store, row->head.thread);
	g_string_append(out, " fired late");
	if (!lane_interval_at(store, lane_id(LANE_THREAD, row->head.thread), row->head.ts, &wait) ||
	    wait.info.cpu < 0 ||
	    !lane_interval_at(store, lane_id(LANE_CPU, wait.info.cpu),
			      row->head.ts + row->head.dur / 2, &held) ||
	    held.info.state == STATE_UNKNOWN)
		return;
	g_string_append_printf(out, ", while CPU %" PRId64, cpu_number(wait.info.cpu));
	g_string_append(out, held.info.state == STATE_IRQ ? " was in an interrupt"
			     : held.info.label            ? " ran "
							  : " was idle");
	if (held.info.state == STATE_USER)
		thread_describe(out, store, held.info.label);
}

static void describe_wait(GString *out, struct store *store, const struct part *part)
{
	static const char *const verbs[PATH_STATES] = {
		[PATH_TIMER] = " slept on a timer",
		[PATH_DISK] = " waited for the disk",
		[PATH_NETWORK] = " waited for the network",
		[PATH_BLOCKED] = " was blocked",
	};
	const struct path_row *row = &part->longest;
	const char *object = store_name_or(store, row->object, NULL);

	g_string_append(out, row->late == 0 && object ? " slept" : verbs[row->state]);
	if (part->count > 1)
		g_string_append_printf(out, " %" PRId64 " times", part->count);
	if (row->syscall)
		g_string_append_printf(out, ", in %s", store_string_or(store, row->syscall, ""));
	if (object)
		g_string_append_printf(out, "%s %s", part->count > 1 ? "; the longest:" : ":",
				       object);
	if (row->sector != NONE)
		g_string_append_printf(out, " (sector %" PRId64 ")", row->sector);
	if (row->state == PATH_DISK && store_name_or(store, row->through, NULL))
		g_string_append_printf(out, ", for %s", store_name_or(store, row->through, ""));
	stack_describe(out, store, stack_of_sleeper, row->head.thread, row->head.ts, ", from ");
}

static void describe_cause(GString *out, struct store *store, const struct path_row *row)
{
	struct instance instance = { row->head,
				     row->cause,
				     row->cause_evidence,
				     .culprit = row->cause_culprit,
				     .object = row->cause_object,
				     .cpu = row->cpu,
				     .call = row->syscall };
	struct interval wait;

	/* A wait's row has no CPU, but its interval has the one that it slept on. */
	if (row->cpu == NO_CPU &&
	    lane_interval_at(store, lane_id(LANE_THREAD, row->head.thread), row->head.ts, &wait))
		instance.cpu = wait.info.cpu;
	template_fill_instance(g_string_append_c(out, ' '), store, causes[row->cause]->clause,
			       &instance);
	template_fill_instance(out, store, "[, in {call}][{if_inferred} (inferred)]", &instance);
}

void part_describe_cause(GString *out, struct store *store, const struct part *part)
{
	struct path_row row = part->longest;

	row.head.thread = row.victim;
	row.syscall = 0;
	row.cpu = NO_CPU;
	thread_describe(out, store, row.victim);
	describe_cause(out, store, &row);
}

void part_describe(GString *out, struct store *store, const struct part *part, int64_t subject,
		   int64_t waker)
{
	const struct path_row *row = &part->longest;

	if (row->cause && row->victim == row->head.thread &&
	    !cause_has(row->cause, TRAIT_STATE_WORDS)) {
		append_actor(out, store, part, subject, waker, true);
		describe_cause(out, store, row);
		return;
	}
	if (row->state == PATH_PREEMPTED) {
		describe_ready(out, store, part, subject, waker);
		return;
	}
	if (row->late > 0) {
		describe_late_timer(out, store, row, subject);
		return;
	}
	append_actor(out, store, part, subject, waker, true);
	if (row->state == PATH_RUNNING) {
		g_string_append(out, " ran");
		append_activity(out, store, row->head.thread, part);
		if (!stack_describe(out, store, stack_of_calls, row->head.thread,
				    row->head.ts + row->head.dur / 2, ", at "))
			samples_describe(out, store, row->head.thread, row->head.ts,
					 row->head.ts + row->head.dur, ", most in ");
	} else if (row->state == PATH_INTERRUPTED) {
		const char *name = store_name_or(store, row->object, "?");

		g_string_append_printf(out,
				       g_str_equal(name, HYPERVISOR)
					       ? " lost its CPU to the %s"
					       : " lost its CPU to interrupts (%s)",
				       name);
	} else if (row->state == PATH_UNKNOWN) {
		g_string_append(out, " did what the trace does not show");
	} else {
		describe_wait(out, store, part);
	}
}

bool part_describe_idle_cpus(GString *out, struct store *store, const struct part *part)
{
	g_autoptr(GArray) idle = part_idle_cpus(store, part);

	if (!idle->len)
		return false;
	g_string_append(out, idle->len > 1 ? "CPUs " : "CPU ");
	for (guint i = 0; i < MIN(idle->len, LISTED_CPUS); i++)
		g_string_append_printf(out, "%s%" PRId64, i ? ", " : "",
				       g_array_index(idle, int64_t, i));
	if (idle->len > LISTED_CPUS)
		g_string_append_printf(out, " and %u more", idle->len - LISTED_CPUS);
	g_string_append(out, " stood idle");
	return true;
}
