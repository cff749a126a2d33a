/* A process died of a signal. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "dialect/signals.h"
#include "model/labels.h"
#include "model/process/deaths.h"
#include "model/process/kernel_log.h"

#include <signal.h>

/* A note of a death ranks like a wait this long. */
#define NOTE_SCORE (10 * MILLISECOND)

enum {
	BY_SENDER,
	BY_KERNEL,
	BY_LOG
};

/* A clue's figure. */
enum {
	SIGNAL
};

static void add_death(struct model *model, const struct thread *thread, struct death *death,
		      int proof)
{
	g_autofree char *name = signal_name(death->signal);

	death->is_explained = true;
	clue_add(model, (struct clue_record){ { death->ts, 0, thread_id(thread_leader(thread)), 0 },
					      { [SIGNAL] = death->signal },
					      CAUSE_KILLED,
					      SCOPE_NONE,
					      NO_CPU,
					      death->sender,
					      writer_string(model->writer, name),
					      .proof = proof });
}

/* SIGPIPE is how a pipeline ends when its reader has had enough. */
static void on_life(struct model *model, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	struct death *death =
		event == LIFE_EXIT || event == LIFE_TRACE_ENDS ? death_of(thread) : NULL;

	if (death && death->is_fatal && !death->is_explained && death->signal != SIGPIPE)
		add_death(model, thread, death, death->sender ? BY_SENDER : BY_KERNEL);
}

/* The kernel only logs a fault that the process has no handler for. */
static void on_message(const struct current_event *ev)
{
	const struct kernel_report *report = kernel_log_report(ev);
	struct thread *thread = report->kind == REPORT_CRASH ? kernel_log_subject(ev) : NULL;

	if (!thread || death_of(thread)->is_explained)
		return;
	*death_of(thread) =
		(struct death){ ev->ts, (int)report->signal, SENT_BY_KERNEL, .is_fatal = true };
	add_death(ev->model, thread, death_of(thread), BY_LOG);
}

static const struct handler handlers[] = { KERNEL_LOG_HANDLERS(on_message), { 0 } };

static struct tracker tracker = { handlers, .life = on_life };

/* A parent may end its child, and a process that is asked to end has done nothing wrong. */
static bool is_problem(const struct catalog *catalog, const struct instance *death)
{
	const struct thread_entry *victim = catalog_thread(catalog, death->head.thread),
				  *sender = catalog_thread(catalog, death->culprit);
	int64_t signal = death->figures[SIGNAL];

	if (signal != SIGNAL_KILL)
		return signal_action(signal) == ACTION_CORE && signal != SIGQUIT;
	return !sender || !(is_same_program(sender, victim) ||
			    is_same_program(sender, thread_above(catalog, victim)));
}

static bool judge(const struct search *search, struct finding *finding)
{
	finding->severity = problem_if(is_problem(search->store->catalog, &finding->worst));
	finding->score = finding->severity == SEVERITY_PROBLEM ? DEATH_SCORE / 2 - finding->from
							       : NOTE_SCORE;
	return true;
}

const struct cause cause_killed = {
	.needs = "signal:signal_generate signal:signal_deliver",
	.tracker = &tracker,
	.root = ROOT_PROGRAM_AND_OBJECT,
	.judge = judge,
	.clause = "was killed[ by {object}]",
	.summary = "{victim} was killed by {object}[, which {other_culprit} sent]{again}",
	.proofs =
		(const char *const[]){
			[BY_SENDER] =
				"{culprit} sent {object} to {victim}, which did not handle it",
			[BY_KERNEL] =
				"the kernel gave {victim} a {object}, which it did not handle",
			[BY_LOG] = "the kernel logged a fault of {victim}, for which it sends "
				   "{object}",
			NULL,
		},
	.advice = "[Ask why {other_culprit} sends it. ]A crash leaves a core dump: coredumpctl "
		  "info {tid}",
	.subject = "who died of a signal",
	.manual = "A process died of a signal. The culprit is the sender, and the object is the "
		  "signal. A crash is a problem, and so is a SIGKILL from anyone but the process's "
		  "parent.",
};
