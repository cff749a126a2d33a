/*
 * The thread's budget of CPU time was spent. No event says so, but the scheduler gives it away: it
 * never leaves a CPU idle, or gives it to less urgent work, while a thread that may run is queued.
 */
#include "causes/ids.h"
#include "model/labels.h"
#include "model/sched/queueing.h"
#include "model/sites.h"

#define LEAST_THROTTLE MILLISECOND
/* A cgroup's period is at most this long, so one that was throttled lately may be so again. */
#define LONGEST_PERIOD SECOND
/* How soon after its budget is renewed a thread gets an idle CPU. */
#define RENEWAL_TAIL MILLISECOND
#define REMEMBERED 64

static const char period_timers[] = "sched_cfs_period_timer sched_cfs_slack_timer";

struct quotas {
	int64_t renewed_at;   /* when a cgroup's period timer last fired, or 0 */
	struct intmap timers; /* whether each function is a period timer's */
	struct throttled {
		int64_t service, until;
	} throttled[REMEMBERED];
};

enum {
	BY_IDLE_CPU,
	BY_LESS_URGENT,
	BY_DEADLINE,
	BY_TIMER,
	BY_WAKE_UP
};

enum {
	FUNCTION
};

static const struct field_spec name_fields[] = { [FUNCTION] = { "function", AS_TEXT }, { 0 } };
static const struct field_spec address_fields[] = { [FUNCTION] = { "function" }, { 0 } };

static struct tracker tracker;

static struct quotas *quotas_of(const struct machine *machine)
{
	return machine_state(machine, &tracker);
}

static void on_named_timer(const struct current_event *ev)
{
	if (has_word(period_timers, get_text(ev, FUNCTION)))
		quotas_of(ev->machine)->renewed_at = ev->ts;
}

static void on_timer(const struct current_event *ev)
{
	struct quotas *quotas = quotas_of(ev->machine);
	uint64_t address = (uint64_t)get_int(ev, FUNCTION, 0);

	if (!intmap_get(&quotas->timers, address)) {
		g_autofree char *name = kernel_function_at(ev, address);

		intmap_set(&quotas->timers, address,
			   name && has_word(period_timers, slice_of(name)) ? ANSWER_YES
									   : ANSWER_NO);
	}
	if (intmap_get(&quotas->timers, address) == ANSWER_YES)
		quotas->renewed_at = ev->ts;
}

/*
 * Threads share a budget if they share a cgroup. Their process's name stands in for an unknown one.
 */
static int64_t service_of(const struct thread *thread)
{
	return thread->row.cgroup ? thread->row.cgroup : thread_leader(thread)->row.name;
}

/* sched_yield gives up the rest of a deadline thread's budget, which is how it waits. */
static int64_t sure_proof_of(const struct queueing *queueing)
{
	const struct thread *thread = queueing->thread;

	if (queueing->passed_over < LEAST_THROTTLE ||
	    (thread->row.prio < 0 && call_kind(thread) == CALL_POLL))
		return NONE;
	if (thread->row.prio != NONE && thread->row.prio < 0)
		return BY_DEADLINE;
	return is_real_time(thread->row.prio) ? BY_LESS_URGENT : BY_IDLE_CPU;
}

/* A thread that is woken while its cgroup is throttled is never seen to be passed over. */
static int64_t likely_proof_of(const struct queueing *queueing, bool was_throttled)
{
	int64_t end = queueing->from + queueing->dur,
		renewed_at = quotas_of(queueing->cpu->machine)->renewed_at;
	bool is_idle_cpu = queueing->idle >= MAX(queueing->dur / 2, 2 * LEAST_THROTTLE);
	bool ends_at_renewal = renewed_at > queueing->from + LEAST_THROTTLE &&
			       end - renewed_at < MAX(RENEWAL_TAIL, queueing->dur / 8);

	if (ends_at_renewal &&
	    (is_idle_cpu || (was_throttled && queueing->dur >= 10 * LEAST_THROTTLE)))
		return BY_TIMER;
	return was_throttled && is_idle_cpu ? BY_WAKE_UP : NONE;
}

static void on_queueing_end(struct model *model G_GNUC_UNUSED, const struct queueing *queueing)
{
	struct thread *thread = queueing->thread;
	int64_t service = service_of(thread), proof = sure_proof_of(queueing);
	struct throttled *last = &quotas_of(thread->machine)->throttled[service % REMEMBERED];

	if (is_kernel_thread(thread))
		return;
	if (proof == NONE)
		proof = likely_proof_of(queueing,
					last->service == service && queueing->from < last->until);
	if (proof == NONE)
		return;
	if (proof != BY_WAKE_UP)
		*last = (struct throttled){ service,
					    queueing->from + queueing->dur + LONGEST_PERIOD };
	label_interval(thread, (struct blame){ CAUSE_CPU_QUOTA, EVIDENCE_INFERRED, (uint8_t)proof,
					       (uint32_t)thread->row.cgroup, thread_id(thread) });
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	intmap_clear(&quotas_of(machine)->timers);
}

static const struct handler handlers[] = {
	{ "timer:hrtimer_expire_entry", name_fields, on_named_timer },
	{ "timer:hrtimer_expire_entry", address_fields, on_timer },
	{ 0 },
};

static struct tracker tracker = { handlers,
				  { .machine = sizeof(struct quotas) },
				  .queueing_ends = on_queueing_end,
				  .clear_machine = clear };

const struct cause cause_cpu_quota = {
	.needs = "sched:sched_switch",
	.tracker = &tracker,
	.threshold = 50 * MILLISECOND,
	.root = ROOT_SERVICE,
	.resource = RESOURCE_CPU,
	.traits = TRAIT_RARE,
	.clause = "was throttled, its budget of CPU time spent",
	.summary = "{victim} was throttled for {total}, because it had spent its quota of CPU "
		   "time[ in {object}]",
	.proofs =
		(const char *const[]){
			[BY_IDLE_CPU] = "{victim} was ready for {dur}, and the scheduler left CPU "
					"{cpu} idle instead",
			[BY_LESS_URGENT] = "{victim} was ready for {dur}, and the scheduler gave "
					   "CPU {cpu} to less urgent work or to none",
			[BY_DEADLINE] = "{victim} was ready for {dur} under SCHED_DEADLINE, and "
					"the scheduler passed it over on CPU {cpu}",
			[BY_TIMER] = "{victim} was ready for {dur}, until the timer that renews a "
				     "cgroup's quota fired",
			[BY_WAKE_UP] = "{victim} was woken and left waiting for {dur} on an idle "
				       "CPU {cpu}, just after its group was throttled",
			NULL,
		},
	.advice = "Raise the budget, or use less CPU: cpu.max for a cgroup[ ({object})], whose "
		  "cpu.stat counts throttling; sched_rt_runtime_us or chrt for a real-time thread",
	.manual = "The thread had spent its cgroup's quota, the real-time budget or its deadline "
		  "runtime. No event says so: it is inferred when the scheduler passes over a "
		  "ready thread. The object is the cgroup.",
};
