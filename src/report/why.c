#include "report/why.h"

#include "analysis/cause.h"
#include "analysis/stacks.h"
#include "base/units.h"
#include "query/threads.h"
#include "report/detail.h"
#include "report/part_words.h"
#include "report/priority_words.h"
#include "store/lane_reader.h"

#define LISTED_PARTS 10
#define MAX_STEPS 100000

struct inquiry {
	struct store *store;
	struct progress *progress;
	int64_t thread, waker;
	GArray *lines;
};

static struct explanation_line line_on(enum line_role role, int64_t amount, const struct part *part)
{
	const struct path_row *row = &part->longest;
	struct head where = row->head;

	/* Interrupts cut one run into many. */
	if (part->to - part->from < 2 * part->total)
		where = (struct head){ part->from, part->to - part->from, row->head.thread, 0 };
	return (struct explanation_line){ role, amount, where, row->culprit, row->cpu, row->cause };
}

static void note_clock(const struct inquiry *inquiry, const struct part *part)
{
	const struct counter_row *counter;

	for (int64_t id = 0; (counter = catalog_row(inquiry->store->catalog, ROWS_COUNTERS, id));
	     id++) {
		if (counter->kind != COUNTER_FREQUENCY || counter->cpu != part->longest.cpu)
			continue;

		struct lane_totals totals = lane_totals_over(
			inquiry->store, lane_id(LANE_COUNTER, id), part->from, part->to);
		double mean = totals.area_in_chunk / (double)MAX(totals.time[STATE_IDLE], 1);

		if (mean <= 0 || mean > 0.9 * (double)counter->peak)
			return;

		GString *text = g_string_new(NULL);

		g_string_printf(text,
				"CPU %" PRId64
				" ran at a reduced clock: %.0f MHz, where it reaches %" PRId64
				" MHz.",
				cpu_number(counter->cpu), mean / 1000, counter->peak / 1000);
		explanation_add(inquiry->lines, line_on(LINE_NOTE, NONE, part), text);
	}
}

static void note_idle_cpus(const struct inquiry *inquiry, const struct part *part)
{
	g_autoptr(GString) text = g_string_new("Meanwhile ");

	if (!part_describe_idle_cpus(text, inquiry->store, part))
		return;
	g_string_append(text, "; the thread may be pinned.");
	explanation_add(inquiry->lines, line_on(LINE_NOTE, NONE, part), g_steal_pointer(&text));
}

/* The part is another thread's doing, but a wait on the way to it has a cause. */
static void note_cause(const struct inquiry *inquiry, const struct part *part)
{
	if (!part->longest.cause || part->longest.victim == part->longest.head.thread ||
	    cause_has(part->longest.cause, TRAIT_STATE_WORDS))
		return;

	GString *text = g_string_new("Meanwhile ");

	part_describe_cause(text, inquiry->store, part);
	explanation_add(inquiry->lines, line_on(LINE_NOTE, NONE, part),
			g_string_append_c(text, '.'));
}

/* Takes `heading`. */
static void add_section(const struct inquiry *inquiry, GString *heading, int64_t from, int64_t to)
{
	g_autoptr(GArray) parts =
		path_parts(inquiry->store, inquiry->thread, from, to, inquiry->progress);
	struct explanation_line whole = { LINE_HEADING,
					  to - from,
					  { from, to - from, inquiry->thread, 0 },
					  inquiry->waker,
					  NO_CPU };
	guint listed = parts->len > LISTED_PARTS + 1 ? LISTED_PARTS : parts->len;

	explanation_add(inquiry->lines, whole, heading);
	for (guint i = 0; i < listed; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);
		GString *text = g_string_new(NULL);

		part_describe(text, inquiry->store, part, inquiry->thread, i ? 0 : inquiry->waker);
		if (part->longest.cause)
			g_string_append_printf(text, " [%s]", cause_names[part->longest.cause - 1]);
		explanation_add(inquiry->lines, line_on(LINE_PART, part->total, part), text);
		whole.amount -= part->total;
		if (part->total < (to - from) / 5)
			continue;
		note_cause(inquiry, part);
		note_idle_cpus(inquiry, part);
		note_clock(inquiry, part);
	}
	if (listed < parts->len) {
		GString *text = g_string_new(NULL);

		g_string_printf(text, "%u smaller parts; the critical path has them all",
				parts->len - listed);
		whole.role = LINE_PART;
		explanation_add(inquiry->lines, whole, text);
	}
}

static GString *begin_heading(const struct inquiry *inquiry, int64_t ts)
{
	GString *text = g_string_new(NULL);
	int64_t prio = priority_at(inquiry->store, inquiry->thread, ts).now;

	g_string_printf(text, "From %s, ", format_time(ts, 6, false).text);
	thread_describe(text, inquiry->store, inquiry->thread);
	if (prio != NONE && prio != NORMAL_PRIO) {
		describe_priority(g_string_append(text, " ("), prio);
		g_string_append_c(text, ')');
	}
	return text;
}

static GString *append_wait(GString *text, struct store *store, const struct interval_info *wait,
			    int64_t dur)
{
	const char *object =
		wait->source == WAKE_IRQ ? NULL : store_name_or(store, info_object(wait), NULL);

	g_string_append_printf(text, " waited %s", format_duration(dur).text);
	if (wait->label)
		g_string_append_printf(text, " in %s", store_string_or(store, wait->label, ""));
	if (object)
		g_string_append_printf(text, " (%s)", object);
	if (wait->source)
		describe_wake(store, wait, g_string_append(text, ", and was "));
	return g_string_append_c(text, ':');
}

static void note_stacks(const struct inquiry *inquiry, const struct off_cpu *off_cpu)
{
	for (int is_waker = 0; is_waker < 2 && off_cpu->woken > off_cpu->asleep; is_waker++) {
		g_autoptr(GString) text = g_string_new(NULL);
		struct head where = { is_waker ? off_cpu->woken : off_cpu->asleep, 0,
				      is_waker ? inquiry->waker : inquiry->thread, 0 };

		if (stack_describe(text, inquiry->store,
				   is_waker ? stack_of_waker : stack_of_sleeper, inquiry->thread,
				   off_cpu->asleep,
				   is_waker ? "Its waker was in " : "It went to sleep in "))
			explanation_add(
				inquiry->lines,
				(struct explanation_line){ LINE_NOTE, NONE, where, 0, NO_CPU },
				g_string_append_c(g_steal_pointer(&text), '.'));
	}
}

static void explain(struct inquiry *inquiry, const struct off_cpu *off_cpu, int64_t ts)
{
	const struct interval_info *wait = &off_cpu->wait;
	GString *text = begin_heading(inquiry, ts < off_cpu->due ? off_cpu->asleep : off_cpu->due);

	inquiry->waker = wait->peer;
	if (ts < off_cpu->due) {
		add_section(
			inquiry,
			append_wait(text, inquiry->store, wait, off_cpu->runs - off_cpu->asleep),
			off_cpu->asleep, off_cpu->runs);
		return;
	}
	g_string_append_printf(text,
			       wait->source ? " ran %s late, " : " was kept from a CPU for %s",
			       format_duration(off_cpu->runs - off_cpu->due).text);
	describe_wake(inquiry->store, wait, text);
	add_section(inquiry, g_string_append_c(text, ':'), off_cpu->due, off_cpu->runs);
	if (wait->source != WAKE_TIMER && off_cpu->asleep < off_cpu->due)
		add_section(inquiry,
			    append_wait(g_string_new("Before that, it"), inquiry->store, wait,
					off_cpu->due - off_cpu->asleep),
			    off_cpu->asleep, off_cpu->due);
}

/* The last instant before `ts` at which the thread was not on a CPU, or NONE. */
static int64_t last_off_cpu(struct store *store, int64_t thread, int64_t ts)
{
	struct lane_reader reader;
	const struct interval *at;
	int64_t found = NONE;

	lane_reader_init(&reader, store, lane_id(LANE_THREAD, thread));
	for (int step = 0;
	     step < MAX_STEPS && found == NONE && (at = lane_seek(&reader, ts)) && at->ts <= ts;
	     step++) {
		found = state_is_on_cpu(at->info.state) ? NONE : ts;
		ts = at->ts - 1;
	}
	lane_reader_clear(&reader);
	return found;
}

GArray *why_at(struct store *store, const struct thread_entry *thread, int64_t ts,
	       struct progress *progress)
{
	struct inquiry inquiry = { store, progress, thread->id, 0, explanation_new() };
	int64_t off = last_off_cpu(store, thread->id, ts);
	struct off_cpu off_cpu;
	bool is_known = off != NONE && off_cpu_at(store, thread->id, off, &off_cpu);

	if (!is_known || off != ts) {
		g_autoptr(GString) cause = g_string_new(NULL);
		GString *text = g_string_new(NULL);

		g_string_printf(text, "At %s: ", format_time(ts, 6, false).text);
		describe_thread_at(store, thread, ts, text, cause);
		g_string_append_printf(text, "%s%s. %s", cause->len ? "; " : "", cause->str,
				       is_known ? "This was its last delay."
						: "The trace shows no delay to explain there.");
		explanation_add(inquiry.lines,
				(struct explanation_line){
					LINE_NOTE, NONE, { ts, 0, thread->id, 0 }, 0, NO_CPU },
				text);
	}
	if (is_known) {
		explain(&inquiry, &off_cpu, off);
		note_stacks(&inquiry, &off_cpu);
	}
	return inquiry.lines;
}

GArray *why_over(struct store *store, const struct thread_entry *thread, int64_t from, int64_t to,
		 struct progress *progress)
{
	struct inquiry inquiry = { store, progress, thread->id, 0, explanation_new() };

	from = MAX(from, thread->ts);
	to = MIN(to, thread_end(store->catalog, thread));
	if (from >= to) {
		g_array_unref(inquiry.lines);
		return why_at(store, thread, MIN(from, to), progress);
	}

	GString *text = begin_heading(&inquiry, from);

	g_string_append_printf(text, " spent %s like this:", format_duration(to - from).text);
	add_section(&inquiry, text, from, to);
	return inquiry.lines;
}
