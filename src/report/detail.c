#include "report/detail.h"

#include "analysis/clues.h"
#include "analysis/stacks.h"
#include "base/units.h"
#include "query/table.h"
#include "report/priority_words.h"
#include "report/provisional.h"
#include "report/template.h"

/* How many intervals are looked at to answer one question. */
#define MAX_STEPS 512
#define MAX_ANCESTORS 8

static void separate(GString *line)
{
	g_string_append(line, line->len ? " · " : "");
}

void describe_wake(struct store *store, const struct interval_info *info, GString *out)
{
	static const char *const sources[WAKE_SOURCES] = {
		[WAKE_TIMER] = "a timer",
		[WAKE_DISK] = "the disk",
		[WAKE_NETWORK] = "the network",
		[WAKE_IRQ] = "an interrupt",
	};

	if (!info->source)
		return;
	g_string_append(out, info->source == WAKE_FORK ? "started by " : "woken by ");
	if (sources[info->source])
		g_string_append(out, sources[info->source]);
	if (sources[info->source] && info->peer)
		g_string_append(out, info->source == WAKE_NETWORK ? ", from " : ", through ");
	if (info->peer || !sources[info->source])
		thread_describe(out, store, info->peer);
	if (info->source == WAKE_IRQ && info->object)
		g_string_append_printf(out, " (%s)", store_string_or(store, info->object, ""));
}

static void describe_holder(struct store *store, int64_t thread, int64_t cpu, int64_t ts,
			    GString *out)
{
	struct interval held;

	if (cpu < 0 || !lane_interval_at(store, lane_id(LANE_CPU, cpu), ts, &held) ||
	    held.info.state == STATE_UNKNOWN)
		return;
	separate(out);
	g_string_append_printf(out, "CPU %" PRId64, cpu_number(cpu));
	if (!held.info.label) {
		g_string_append(out, held.info.state == STATE_IRQ ? " is in an interrupt"
								  : " is still idle");
		return;
	}
	g_string_append(out, " held by ");
	thread_describe(out, store, held.info.label);
	describe_rivalry(out, priority_at(store, held.info.label, ts),
			 priority_at(store, thread, ts));
}

static void describe_gap(struct store *store, int64_t host, int64_t cpu, int64_t ts, GString *out)
{
	const struct gap_row *gap;

	for (int64_t id = 0; (gap = catalog_row(store->catalog, ROWS_GAPS, id)); id++) {
		if (gap->host != host || (cpu >= 0 && gap->cpu != cpu) || ts < gap->ts ||
		    ts >= gap->ts + gap->dur)
			continue;
		separate(out);
		if (gap->events > 0)
			g_string_append_printf(out, "%s events ", format_count(gap->events).text);
		g_string_append(out, gap_kind_names[gap->kind % (GAP_UNRECORDED + 1)]);
		if (gap->cpu >= 0)
			g_string_append_printf(out, " on CPU %" PRId64, cpu_number(gap->cpu));
		g_string_append_printf(out, ": %s", store_string_or(store, gap->detail, ""));
		return;
	}
}

static void describe_state(struct store *store, const struct interval *stretch, GString *out)
{
	static const char *const phrases[STATE_COUNT] = {
		"in an unknown state",
		"running",
		"in the kernel",
		"interrupted",
		"ready",
		"asleep",
		"in uninterruptible sleep",
		"stopped",
		"parked",
		"idle",
	};
	const struct interval_info *info = &stretch->info;
	const char *call = store_string(store, info->label);

	if (info->state == STATE_SYSCALL && call)
		g_string_append_printf(out, "in %s", call);
	else if (info->state == STATE_IRQ)
		g_string_append_printf(
			out, "%s %s", info->source == WAKE_THREAD ? "in softirq" : "interrupted by",
			store_string_or(store, info->object, "an interrupt"));
	else
		g_string_append(out, phrases[info->state]);
	g_string_append_printf(out, " for %s", format_duration(stretch->end - stretch->ts).text);
	if (state_is_on_cpu(info->state) && info->cpu >= 0)
		g_string_append_printf(out, " on CPU %" PRId64, cpu_number(info->cpu));
	if (call && info->state != STATE_SYSCALL)
		g_string_append_printf(out, ", in %s", call);
	if (state_is_wait(info->state) && info->object && info->source != WAKE_IRQ)
		g_string_append_printf(
			out, ": %s",
			store_name_or(store, info_object(info), "a file from before the trace"));
	if (info->evidence == EVIDENCE_INFERRED)
		g_string_append(out, " (inferred)");
}

/*
 * Appends the cause and its clause. Where the words for who holds the CPU say more, it only returns
 * the name, to follow them.
 */
static const char *describe_cause(struct store *store, const struct thread_entry *thread,
				  int64_t ts, GString *out)
{
	struct interval here;

	if (!lane_interval_at(store, lane_id(LANE_THREAD, thread->id), ts, &here))
		return NULL;

	struct blame blame = blame_at(clues_of(store), thread, &here, ts);
	struct instance instance = { { here.ts, here.end - here.ts, thread->id, 0 },
				     blame.cause,
				     blame.evidence,
				     .culprit = blame.culprit,
				     .object = (int32_t)blame.object,
				     .cpu = here.info.cpu,
				     .call = here.info.label };

	if (!blame.cause)
		return NULL;
	if (here.info.state == STATE_READY && cause_has(blame.cause, TRAIT_EVERYDAY))
		return cause_names[blame.cause - 1];
	g_string_append_printf(out, "%s: ", cause_names[blame.cause - 1]);
	template_fill_instance(out, store, causes[blame.cause]->clause, &instance);
	return NULL;
}

void describe_thread_at(struct store *store, const struct thread_entry *thread, int64_t ts,
			GString *what, GString *why)
{
	struct interval stretch;

	thread_describe(what, store, thread->id);
	g_string_append_c(what, ' ');
	if (!stretch_at(store, lane_id(LANE_THREAD, thread->id), ts, &stretch)) {
		if (ts < thread->ts)
			g_string_append_printf(what, "starts %s later",
					       format_duration(thread->ts - ts).text);
		else if (thread->flags & THREAD_DEAD)
			g_string_append_printf(what, "ended %s earlier",
					       format_duration(ts - thread->end).text);
		else
			g_string_append(what,
					store->catalog->trace.complete &&
							!provisional_ends_early(store->catalog)
						? "is at the end of the trace"
						: "is not indexed this far yet");
		return;
	}
	const struct interval_info *info = &stretch.info;

	if (info->state != STATE_UNKNOWN || store->catalog->trace.recorded & RECORDED_SWITCHES)
		describe_state(store, &stretch, what);
	else
		g_string_truncate(what, what->len - 1);
	const char *cause = describe_cause(store, thread, ts, why);

	if (info->state == STATE_UNKNOWN)
		describe_gap(store, thread->host, NO_CPU, ts, why);
	if (info->state < STATE_READY) {
		stack_describe(why, store, stack_of_runner, thread->id, ts,
			       why->len ? " · in " : "in ");
		return;
	}
	separate(why);
	if (stack_describe(why, store, stack_of_sleeper, thread->id, ts, "in "))
		separate(why);
	describe_wake(store, info, why);
	stack_describe(why, store, stack_of_waker, thread->id, ts, " in ");
	if (!info->source && info->state == STATE_READY)
		g_string_append(why, "preempted");
	else if (!info->source)
		g_string_append(why, stretch.end < store->catalog->trace.until
					     ? "the trace does not show what woke it"
				     : provisional_ends_early(store->catalog)
					     ? "its end is not indexed yet"
					     : "still waiting where the trace ends");
	if (info->state == STATE_READY)
		describe_holder(store, thread->id, info->cpu, ts, why);
	if (cause)
		g_string_append_printf(why, " · %s", cause);
}

void describe_call_at(struct store *store, int64_t lane, int64_t ts, GString *what, GString *why)
{
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct interval call;

	if (lane_interval_at(store, lane, ts, &call) && call.info.label) {
		int64_t site = call.info.label;

		g_string_append_printf(what, "%s for %s  %s", site_name(store, site),
				       format_duration(call.end - call.ts).text,
				       store_string_or(store, get_site_place(store, &site, 0), ""));
	}
	stack_of_calls(store, lane_thread(lane), ts, sites);
	stack_render(store, sites, NOTATION_PLAIN, why);
}

void describe_marks(struct store *store, int64_t thread, int64_t from, int64_t to, GString *out)
{
	struct interval before = { 0 }, last;

	lane_interval_at(store, call_lane_id(thread, MARKS_DEPTH), from - 1, &before);
	if (!lane_interval_at(store, call_lane_id(thread, MARKS_DEPTH),
			      MIN(to - 1, store->catalog->trace.until), &last) ||
	    last.ts < from)
		return;
	separate(out);
	g_string_append_printf(out, "◆ %s", store_string_or(store, last.info.object, "?"));
	if (wrapping_sub(last.info.value, before.info.value) > 1)
		g_string_append_printf(out, ", the last of %" PRId64,
				       wrapping_sub(last.info.value, before.info.value));
}

void describe_cpu_at(struct store *store, int64_t cpu, int64_t ts, GString *what, GString *why)
{
	struct interval stretch;

	g_string_append_printf(what, "CPU %" PRId64 " ", cpu_number(cpu));
	describe_gap(store, cpu_host(cpu), cpu, ts, why);
	if (!stretch_at(store, lane_id(LANE_CPU, cpu), ts, &stretch) ||
	    stretch.info.state == STATE_UNKNOWN) {
		g_string_append(what, "runs a thread that is not known");
		return;
	}
	const struct interval_info *info = &stretch.info;

	if (info->state == STATE_READY) {
		g_string_append(what, "is preempted on its host");
		describe_holder(store, 0, info->cpu, ts, why);
	} else if (info->state == STATE_IRQ) {
		g_string_append_printf(what, "handles %s",
				       store_string_or(store, info->object, "an interrupt"));
	} else if (info->label) {
		g_string_append(what, "runs ");
		thread_describe(what, store, info->label);
	} else {
		g_string_append(what, "is idle");
	}
	g_string_append_printf(what, " for %s", format_duration(stretch.end - stretch.ts).text);
	if (info->state == STATE_IRQ && info->label) {
		g_string_append(what, ", on top of ");
		thread_describe(what, store, info->label);
	}
	if (info->value) {
		separate(why);
		g_string_append_printf(why, "%" PRId64 " thread%s ready for it", info->value,
				       info->value == 1 ? " is" : "s are");
	}
}

void describe_lineage(struct store *store, const struct thread_entry *thread, GString *out)
{
	const struct thread_entry *above = thread_above(store->catalog, thread);

	if (thread->program) {
		separate(out);
		g_string_append(out, store_string_or(store, thread->program, ""));
	}
	if (thread->flags & THREAD_DEAD) {
		separate(out);
		g_string_append_printf(out, "ends at %s", format_time(thread->end, 6, false).text);
	}
	if (above) {
		separate(out);
		g_string_append(out, above->tid == thread->pid ? "thread of " : "child of ");
	}
	for (int depth = 0; above && depth < MAX_ANCESTORS;
	     depth++, above = thread_above(store->catalog, above)) {
		g_string_append(out, depth ? " < " : "");
		thread_describe(out, store, above->id);
	}
}

struct link waker_at(struct store *store, int64_t thread, int64_t ts)
{
	const struct interval *at = NULL;
	struct link link = { 0, ts };
	struct lane_reader reader;

	lane_reader_init(&reader, store, lane_id(LANE_THREAD, thread));
	for (int step = 0; step < MAX_STEPS && (at = lane_seek(&reader, ts)) && at->ts <= ts;
	     step++) {
		const struct interval_info *info = &at->info;

		if (state_is_wait(info->state) || (info->state == STATE_READY && info->source))
			link = (struct link){
				info->peer,
				info->state == STATE_READY
					? at->ts
					: at->end - MAX(info_detail(info, WAKE_NETWORK), 0)
			};
		if (state_is_wait(info->state) || (link.thread && info->state != STATE_READY))
			break;
		ts = at->ts - 1;
	}
	lane_reader_clear(&reader);
	return link;
}

struct link holder_at(struct store *store, int64_t thread, int64_t ts)
{
	struct interval own, held;

	if (lane_interval_at(store, lane_id(LANE_THREAD, thread), ts, &own) &&
	    own.info.state == STATE_READY && own.info.cpu >= 0 &&
	    lane_interval_at(store, lane_id(LANE_CPU, own.info.cpu), ts, &held))
		return (struct link){ held.info.label, ts };
	return (struct link){ 0, ts };
}
