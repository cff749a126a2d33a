/* The kernel killed a process to free memory. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "dialect/signals.h"
#include "model/labels.h"
#include "model/process/cgroups.h"
#include "model/process/deaths.h"
#include "model/process/kernel_log.h"
#include "model/process/memory.h"

/* The kernel's report of a kill takes at most this long to print. */
#define REPORT_TIME (10 * SECOND)

/* A kill shows in up to three events, so its clue waits until the victim is gone. */
struct kills {
	struct clue_record pending; /* its cause is 0 if there is none */
	int64_t invoked_at;         /* these three are of the report that is being printed */
	uint32_t invoker_name;
	const char *cgroup; /* interned */
};

enum {
	BY_LOG,
	BY_EVENT,
	BY_SIGNAL
};

/* A clue's figures. */
enum {
	RESIDENT,
	INVOKER
};

enum {
	TARGET,
	SIGNAL,
	CODE,
	KIB = SIGNAL
};

static const struct field_spec victim_fields[] = {
	[TARGET] = { "pid" }, [KIB] = { "?anon_rss" }, { 0 }
};
static const struct field_spec signal_fields[] = {
	[TARGET] = { "pid" }, [SIGNAL] = { "sig" }, [CODE] = { "code" }, { 0 }
};

static struct tracker tracker;

static struct kills *kills_of(const struct machine *machine)
{
	return machine_state(machine, &tracker);
}

static void flush(struct model *model, struct machine *machine, int64_t ts G_GNUC_UNUSED)
{
	if (kills_of(machine)->pending.cause)
		clue_add(model, kills_of(machine)->pending);
	kills_of(machine)->pending.cause = 0;
}

/*
 * The thread that finds memory short is most often the one that is using it up. Under a cgroup's
 * limit, a process that grows is only to blame if it runs into that limit too.
 */
static const struct thread *culprit_of(const struct current_event *ev)
{
	const struct thread *grower = memory_top_grower(ev->machine, ev->ts),
			    *invoker = acting_thread(ev);

	if (grower && (!invoker || !memory_is_short_for(invoker, ev->ts) ||
		       memory_is_short_for(grower, ev->ts)))
		return grower;
	return invoker && !is_kernel_thread(invoker) ? invoker : NULL;
}

/* NULL if this death has been written already. */
static struct clue_record *note_kill(const struct current_event *ev, struct thread *victim,
				     int proof)
{
	struct clue_record *clue = &kills_of(ev->machine)->pending;
	struct death *death = death_of(victim);

	if (!clue->cause || clue->head.thread != thread_id(thread_leader(victim))) {
		if (death->is_explained)
			return NULL;
		flush(ev->model, ev->machine, ev->ts);
		*clue = (struct clue_record){ { ev->ts, 0, thread_id(thread_leader(victim)), 0 },
					      .cause = CAUSE_OOM_KILL,
					      .scope = SCOPE_NONE,
					      .cpu = NO_CPU,
					      .culprit = thread_id(culprit_of(ev)),
					      .proof = proof };
	}
	*death = (struct death){ ev->ts, SIGNAL_KILL, SENT_BY_KERNEL, .is_fatal = true,
				 .is_explained = true };
	clue->proof = MIN(clue->proof, proof);
	clue->evidence = clue->proof == BY_SIGNAL ? EVIDENCE_INFERRED : EVIDENCE_SEEN;
	return clue;
}

/* The kernel also marks a process that is dying anyway, to let it have the last reserves. */
static void on_victim(const struct current_event *ev)
{
	int64_t tid = get_int(ev, TARGET, 0);
	struct thread *victim = tid > 0 ? thread_get(ev->model, ev->machine, tid) : NULL;

	if (!victim || victim->is_exiting ||
	    (death_of(victim)->is_fatal && death_of(victim)->code != SENT_BY_KERNEL))
		return;

	struct clue_record *clue = note_kill(ev, victim, BY_EVENT);

	if (clue)
		clue->figures[RESIDENT] = CLAMP(get_int(ev, KIB, 0), 0, INT32_MAX) * 1024;
}

/* The kernel also sends SIGKILL from a timer, for a limit on CPU time, and from a dying process. */
static void on_signal(const struct current_event *ev)
{
	const struct thread *sender = acting_thread(ev);
	struct thread *victim = thread_find(ev->machine, get_int(ev, TARGET, 0));

	if (get_int(ev, SIGNAL, 0) != SIGNAL_KILL || get_int(ev, CODE, 0) != SENT_BY_KERNEL ||
	    !victim || !sender || sender->is_exiting)
		return;
	if (memory_is_short_for(sender, ev->ts) ||
	    (!sender->in_call && !is_kernel_thread(sender) && !in_same_process(sender, victim)))
		note_kill(ev, victim, BY_SIGNAL);
}

static void note_logged_kill(const struct current_event *ev, struct thread *victim)
{
	struct kills *kills = kills_of(ev->machine);
	struct clue_record *clue = note_kill(ev, victim, BY_LOG);
	bool has_report = ev->ts - kills->invoked_at < REPORT_TIME;

	if (!clue)
		return;
	clue->figures[RESIDENT] = kernel_log_report(ev)->bytes;
	if (has_report && !clue->culprit)
		clue->figures[INVOKER] = kills->invoker_name;
	if (has_report && kills->cgroup) {
		cgroups_put(ev->model, victim, kills->cgroup);
		clue->object = victim->row.cgroup;
	}
}

static void on_message(const struct current_event *ev)
{
	const struct kernel_report *report = kernel_log_report(ev);
	struct kills *kills = kills_of(ev->machine);

	if (report->kind == REPORT_OOM_INVOKED) {
		kills->invoked_at = ev->ts;
		kills->invoker_name = writer_string(ev->model->writer, report->name);
		kills->cgroup = NULL;
	} else if (report->kind == REPORT_OOM_CGROUP) {
		kills->invoked_at = ev->ts;
		kills->cgroup = g_intern_string(report->object);
	} else if (report->kind == REPORT_OOM_KILL && kernel_log_subject(ev)) {
		note_logged_kill(ev, kernel_log_subject(ev));
	}
}

static void on_life(struct model *model, struct thread *thread, enum life_event event, int64_t ts)
{
	const struct clue_record *clue = &kills_of(thread->machine)->pending;

	if (event == LIFE_EXIT && clue->head.thread == thread_id(thread) && clue->proof == BY_LOG)
		flush(model, thread->machine, ts);
}

static const struct handler handlers[] = {
	{ "oom:mark_victim", victim_fields, on_victim },
	{ "signal:signal_generate", signal_fields, on_signal },
	KERNEL_LOG_HANDLERS(on_message),
	{ 0 },
};

static struct tracker tracker = {
	handlers, { .machine = sizeof(struct kills) }, .life = on_life, .finish = flush
};

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->severity = SEVERITY_PROBLEM;
	finding->score = DEATH_SCORE - finding->from;
	return true;
}

const struct cause cause_oom_kill = {
	.needs = "printk:console | oom:mark_victim | ttop:message",
	.tracker = &tracker,
	.root = ROOT_SERVICE,
	.resource = RESOURCE_MEMORY,
	.judge = judge,
	.clause = "was killed for want of memory",
	.summary =
		"{victim} was killed by the OOM killer[ in {object}][, holding {0:bytes}][, after "
		"{other_culprit} used up the memory][, when {1:name} asked for more]{again}",
	.proofs =
		(const char *const[]){
			[BY_LOG] =
				"the kernel logged that it was out of memory and killed {victim}",
			[BY_EVENT] = "the kernel marked {victim} as the OOM killer's victim",
			[BY_SIGNAL] = "the kernel sent {victim} a SIGKILL, from a thread that was "
				      "allocating memory",
			NULL,
		},
	.advice = "Find out why {culprit|the workload} grows, or raise the memory limit[ of "
		  "{object}]; oom_score_adj protects a process",
	.subject = "who was killed for memory",
	.manual = "The kernel killed a process to free memory. The culprit is the process whose "
		  "memory grew most just before, or else the one that asked for more. The object "
		  "is the victim's cgroup. A kernel log alone is enough.",
};
