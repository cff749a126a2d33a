/* Interrupts or softirqs took the thread's CPU. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "model/labels.h"
#include "model/sched/queueing.h"

/* An interrupt counts if it is this long, or comes while they have this share of the CPU. */
#define LONG_INTERRUPT MILLISECOND
#define FLOOD_PERCENT 30
#define WINDOW (10 * MILLISECOND)

struct load {
	int64_t window_start, interrupted; /* the CPU's running total at that time */
	bool is_flooded;
	uint32_t vector, raiser; /* the one that has lately had most time, by a majority vote */
	int64_t lead;
};

enum {
	WHILE_RUNNING,
	WHILE_READY
};

static struct tracker tracker;

static void vote(struct load *load, const struct cpu *cpu, int64_t time)
{
	const struct waker *waker = &cpu->stack[0].waker;
	uint32_t raiser = waker->source == WAKE_THREAD ? waker->peer : 0;

	load->lead += cpu->now.object == load->vector && raiser == load->raiser ? time : -time;
	if (load->lead < 0) {
		load->lead = -load->lead;
		load->vector = cpu->now.object;
		load->raiser = raiser;
	}
	load->lead = MIN(load->lead, WINDOW);
}

/* A softirq that a thread raised in its own syscall is that thread's own work. */
static void on_interrupt_end(struct model *model G_GNUC_UNUSED, struct cpu *cpu, int64_t ts)
{
	struct load *load = cpu_state(cpu, &tracker);
	struct thread *thread = cpu->current;

	vote(load, cpu, ts - cpu->lane.end);
	if (ts - load->window_start >= WINDOW) {
		int64_t interrupted = cpu_interrupted_time(cpu, ts);

		load->is_flooded = interrupted - load->interrupted >=
				   (ts - load->window_start) / 100 * FLOOD_PERCENT;
		load->window_start = ts;
		load->interrupted = interrupted;
	}
	if (is_task(thread) && thread->now.state == STATE_IRQ &&
	    thread->now.source != WAKE_THREAD &&
	    (load->is_flooded || ts - thread->lane.end >= LONG_INTERRUPT))
		label_interval(thread,
			       (struct blame){ CAUSE_INTERRUPTS, .proof = WHILE_RUNNING,
					       .object = load->vector, .culprit = load->raiser });
}

static void on_queueing_end(struct model *model G_GNUC_UNUSED, const struct queueing *queueing)
{
	const struct load *load = cpu_state(queueing->cpu, &tracker);
	/* Without their events, softirqs only show as the time of the thread that runs them. */
	bool is_seen = is_recorded(queueing->cpu->machine, RECORDED_SOFTIRQ_EXITS);

	if (queueing->interrupted >= queueing->dur / 2 &&
	    (load->is_flooded || queueing->interrupted >= LONG_INTERRUPT))
		label_interval(
			queueing->thread,
			(struct blame){
				CAUSE_INTERRUPTS, is_seen ? EVIDENCE_SEEN : EVIDENCE_INFERRED,
				WHILE_READY, is_seen ? load->vector : 0,
				load->raiser == thread_id(queueing->thread) ? 0 : load->raiser });
}

static struct tracker tracker = { .size.cpu = sizeof(struct load),
				  .queueing_ends = on_queueing_end,
				  .interrupt_ends = on_interrupt_end };

const struct cause cause_interrupts = {
	.needs = "irq:softirq_entry irq:softirq_exit irq:irq_handler_entry irq:irq_handler_exit "
		 "sched:sched_switch",
	.tracker = &tracker,
	.threshold = 100 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_CPU,
	.traits = TRAIT_STATE_WORDS,
	.share = 20,
	.judge = judge_peak,
	.clause = "lost its CPU to interrupts[ ({object})]",
	.summary = "{victim} lost {total} to interrupts[ ({object})] on CPU {cpu|?}[, which "
		   "{other_culprit} raised]",
	.proofs =
		(const char *const[]){
			[WHILE_RUNNING] = "{object|an interrupt} held CPU {cpu} for {dur} while "
					  "{victim} was on it",
			[WHILE_READY] = "{victim} was ready for {dur}, and CPU {cpu} spent most of "
					"that in {object|softirqs}",
			NULL,
		},
	.advice = "Find the source in /proc/interrupts and /proc/softirqs; then spread it, or keep "
		  "{victim} off CPU {cpu}",
	.manual = "Interrupts or softirqs took the thread's CPU, in long runs or in a flood. The "
		  "object is the one that took most, and the culprit is the thread that raised it, "
		  "if one did.",
};
