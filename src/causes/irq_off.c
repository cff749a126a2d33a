/* A CPU took no interrupts, so timers fired late and woken threads could not get it. */
#include "analysis/clues.h"
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"
#include "base/text.h"
#include "causes/ids.h"
#include "model/labels.h"
#include "model/sched/irq.h"
#include "model/sched/timers.h"
#include "model/sites.h"
#include "model/stacks.h"

/* The floor is for stalls that are inferred. Those that events show are kept from this length. */
#define LEAST_SEEN (100 * MICROSECOND)
/* How soon after a stall the CPU switches to a thread that only the stall kept waiting. */
#define SWITCH_TAIL (200 * MICROSECOND)
#define WEIGHT 10
#define PROBLEM (50 * MILLISECOND)

struct masking {
	bool is_on;
	int64_t since, gap_count;
	int64_t excused_until; /* a timer's lateness before this is not the CPU's doing */
	struct head last;      /* the latest stall */
	enum evidence evidence;
};

enum {
	BY_EVENTS,
	BY_TIMER
};

enum {
	ADDRESS,
	CALLER,
	FUNCTION,
	PARENT
};
enum {
	TID,
	NAME,
	LATENCY,
	STACK
};

static const struct field_spec enable_fields[] = { [ADDRESS] = { "?ip" },
						   [CALLER] = { "?parent_ip" },
						   [FUNCTION] = { "?caller", AS_TEXT },
						   [PARENT] = { "?parent", AS_TEXT },
						   { 0 } };
static const struct field_spec report_fields[] = {
	[TID] = { "tid" },
	[NAME] = { "comm", AS_TEXT },
	[LATENCY] = { "latency" },
	[STACK] = { "stack", AS_TEXT },
	{ 0 },
};

static struct tracker tracker;

static struct masking *masking_of(const struct cpu *cpu)
{
	return cpu_state(cpu, &tracker);
}

static int64_t count_gaps(const struct cpu *cpu)
{
	return cpu->machine->gap_count + cpu->blind_spots->len;
}

static void add_stall(const struct current_event *ev, struct head head, int proof, uint32_t frames)
{
	struct masking *masking = masking_of(ev->cpu);

	masking->last = head;
	masking->evidence = proof == BY_TIMER ? EVIDENCE_INFERRED : EVIDENCE_SEEN;
	clue_add(ev->model, (struct clue_record){ head, .cause = CAUSE_IRQ_OFF, .scope = SCOPE_CPU,
						  .cpu = ev->cpu->id, .culprit = head.thread,
						  .evidence = masking->evidence, .proof = proof,
						  .frames = frames });
}

static void on_disable(const struct current_event *ev)
{
	if (!ev->cpu)
		return;

	struct masking *masking = masking_of(ev->cpu);

	masking->is_on = true;
	masking->since = ev->ts;
	masking->gap_count = count_gaps(ev->cpu);
}

/* From an address, or from text such as "poll+0x1c/0x80". 0 if the event has neither. */
static uint32_t site_in(const struct current_event *ev, size_t address, size_t text)
{
	struct slice name = get_text(ev, text);
	const char *offset = name.len ? memchr(name.text, '+', name.len) : NULL;

	if (get_int(ev, address, 0))
		return site_in_kernel(ev, (uint64_t)get_int(ev, address, 0), SITE_OF_RETURN);
	name.len = offset ? (size_t)(offset - name.text) : name.len;
	return name.len ? site_by_name(ev->model, name, SITE_KERNEL) : 0;
}

/* With no stack, the event still names the function and its caller. */
static uint32_t frames_of(const struct current_event *ev)
{
	uint32_t stack = stack_of_event(ev);
	uint32_t inner = stack ? 0 : site_in(ev, ADDRESS, FUNCTION);
	uint32_t outer = inner ? site_in(ev, CALLER, PARENT) : 0;

	if (!inner)
		return stack;
	return outer ? writer_printf(ev->model->writer, "%u %u", inner, outer)
		     : writer_printf(ev->model->writer, "%u", inner);
}

/* The idle task sleeps with interrupts off, and any of them wakes it. */
static void on_enable(const struct current_event *ev)
{
	struct masking *masking = ev->cpu ? masking_of(ev->cpu) : NULL;

	if (!masking || !masking->is_on)
		return;

	struct head head = { masking->since, ev->ts - masking->since, thread_id(ev->thread), 0 };

	masking->is_on = false;
	if (head.dur < MIN(LEAST_SEEN, tracker_floor(ev->model, &tracker)) ||
	    masking->gap_count != count_gaps(ev->cpu) || (ev->thread && is_idle(ev->thread)))
		return;
	/* A threshold must not change which sites there are: see known_site() in model/sites.c. */
	add_stall(ev, head, BY_EVENTS, head.dur < LEAST_SEEN ? stack_of_event(ev) : frames_of(ev));
}

/* The interrupt or softirq in which a timer's function runs, or NULL. */
static const struct irq_frame *frame_around_timer(const struct cpu *cpu)
{
	int depth = cpu->depth - (cpu->depth && cpu->stack[cpu->depth - 1].kind == FRAME_TIMER);

	return depth ? &cpu->stack[depth - 1] : NULL;
}

/* Without the preemptirq events, a timer that is late on a busy CPU is the only sign. */
static void on_timer(const struct current_event *ev)
{
	const struct cpu *cpu = ev->cpu;

	if (!cpu || !is_task(ev->thread))
		return;

	const struct irq_frame *around = frame_around_timer(cpu);
	struct irq_burst burst = irq_last_burst(cpu);
	/* The stall ends at the first interrupt after it, which need not be the timer's. */
	int64_t due = timers_last_expiry(cpu).due, to = around ? burst.ts : ev->ts;
	int64_t from =
		MAX(MAX(due, cpu->last_switch.head.ts),
		    MAX(around ? burst.quiet_since : burst.ts, masking_of(cpu)->excused_until));

	/* A timer that runs in a softirq may be late for other reasons. */
	if (due == NONE || (around ? around->kind == IRQ_SOFT : ev->thread->relay) ||
	    machine_declares(ev->machine, "preemptirq:irq_disable"))
		return;
	masking_of(cpu)->excused_until = ev->ts;
	if (to - from >= MAX(tracker_floor(ev->model, &tracker), 1) && cpu->has_switch)
		add_stall(ev, (struct head){ from, to - from, thread_id(ev->thread), 0 }, BY_TIMER,
			  stack_of_event(ev));
}

/* Any other thread that was ready during a stall would have waited for its turn anyway. */
static void on_ready_end(struct model *model G_GNUC_UNUSED, struct thread *thread, int64_t ts,
			 bool runs)
{
	const struct masking *masking = runs ? masking_of(thread->cpu) : NULL;
	int64_t end = masking ? masking->last.ts + masking->last.dur : 0;

	if (masking && thread->wake.happened && thread->lane.end >= masking->last.ts &&
	    ts - end < MIN(SWITCH_TAIL, end - thread->lane.end))
		label_interval(thread, (struct blame){ CAUSE_IRQ_OFF, masking->evidence,
						       .culprit = (uint32_t)masking->last.thread });
}

/* A timer that the host kept waiting is no stall of the guest's. */
static void on_guest_back(struct model *model G_GNUC_UNUSED, struct cpu *cpu, int64_t ts)
{
	masking_of(cpu)->excused_until = ts;
}

/* A record of SysAK's irqoff. */
static void on_report(const struct current_event *ev)
{
	g_autofree char *text = slice_dup(get_text(ev, STACK));
	g_auto(GStrv) names = g_strsplit(text, "\n", -1);
	g_autoptr(GString) ids = g_string_new(NULL);
	int64_t tid = get_int(ev, TID, 0), dur = CLAMP(get_int(ev, LATENCY, 0), 0, FOREVER / 2);
	struct thread *thread = tid > 0 ? thread_get(ev->model, ev->machine, tid) : NULL;

	if (!ev->cpu)
		return;
	if (thread && !thread->row.name)
		thread_name(ev->model, thread, get_text(ev, NAME));
	for (char **name = names; *name && **name; name++)
		text_append_int(g_string_append(ids, ids->len ? " " : ""),
				site_by_name(ev->model, slice_of(*name), SITE_KERNEL));
	add_stall(ev, (struct head){ MAX(ev->ts - dur, 0), dur, thread_id(thread), 0 }, BY_EVENTS,
		  writer_string(ev->model->writer, ids->str));
}

static const struct handler handlers[] = {
	{ "preemptirq:irq_disable", NULL, on_disable },
	{ "preemptirq:irq_enable", enable_fields, on_enable },
	{ "timer:hrtimer_expire_entry", NULL, on_timer },
	{ "sysak:irqoff", report_fields, on_report },
	{ 0 },
};

static struct tracker tracker = { handlers,
				  { .cpu = sizeof(struct masking) },
				  .ready_ends = on_ready_end,
				  .away_ends = on_guest_back };

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	const struct instance *worst = &finding->worst;
	/* One late timer may be a hypervisor's doing, so it must be later or come again. */
	bool is_sure = worst->evidence == EVIDENCE_SEEN || worst->head.dur >= 4 * PROBLEM ||
		       finding->proofs[2].head.dur >= PROBLEM;

	finding->kind = FINDING_KINDS + CAUSE_IRQ_OFF - 1;
	finding->severity = problem_if(is_sure && worst->head.dur >= PROBLEM);
	finding->score = score_of_worst(finding, WEIGHT);
	return true;
}

/* A stall is a finding whether or not anyone waited, and its thread is the one that ran. */
static void find(struct search *search, uint8_t cause)
{
	const GArray *clues = clues_list(clues_of(search->store));
	const struct scan *scan = search->scan;
	struct folds folds = { 0 };

	for (guint i = 0; i < clues->len; i++) {
		struct instance stall =
			instance_of_clue(&g_array_index(clues, struct clue_record, i));
		bool is_wanted = stall.head.thread
					 ? search_covers(search, stall.head.thread)
					 : !scan->threads && (scan->host == ANY_HOST ||
							      scan->host == cpu_host(stall.cpu));

		if (stall.cause == cause && stall.head.dur >= cause_threshold(cause) && is_wanted &&
		    scan_overlaps(search->scan, &stall.head))
			folds_add(&folds, (uint64_t)stall.head.thread + 1, &stall);
	}
	search_keep(search, &folds, BY_WORST, judge);
}

const struct cause cause_irq_off = {
	.needs = "timer:hrtimer_start | preemptirq:irq_disable | sysak:irqoff",
	.profile = "irq-off",
	.tracker = &tracker,
	.covers = COVERS_LATE_TIMER,
	.threshold = 10 * MILLISECOND,
	.floor = MILLISECOND,
	.root = ROOT_NONE,
	.resource = RESOURCE_CPU,
	.find = find,
	.clause = "waited for CPU {cpu}, which took no interrupts[ while it ran {culprit}]",
	.summary = "CPU {cpu} took no interrupts for {dur}[ while it ran {culprit}][, in {frames}]"
		   "[{if_inferred} (inferred from a late timer, which a hypervisor can cause "
		   "too)]{repeats}",
	.proofs =
		(const char *const[]){
			[BY_EVENTS] = "CPU {cpu} had interrupts off for {dur}[, in {frames}]",
			[BY_TIMER] = "a timer fired {dur} late on CPU {cpu}, which was busy and "
				     "took no other interrupt",
			NULL,
		},
	.advice = "Shorten the kernel code that keeps interrupts off; ttop record --profile "
		  "irq-off gives its stack",
	.subject = "stalls with interrupts off",
	.manual = "A CPU took no interrupts, so its timers fired late and woken threads waited. "
		  "The culprit is the thread that it ran. Without the preemptirq events this is "
		  "inferred from a late timer, which a hypervisor can cause too.",
};
