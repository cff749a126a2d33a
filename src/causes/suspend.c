/* The whole machine slept. That is a gap in the trace, and nobody's delay. */
#include "analysis/clues.h"
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"
#include "causes/ids.h"
#include "model/labels.h"
#include "model/process/kernel_log.h"

struct sleep {
	bool is_on;
	int64_t since;
	uint32_t thread; /* that asked for it */
};

enum {
	ACTION,
	STARTS
};

static const struct field_spec fields[] = {
	[ACTION] = { "action", AS_TEXT }, [STARTS] = { "start" }, { 0 }
};

static struct tracker tracker;

static void begin(const struct current_event *ev)
{
	struct sleep *sleep = machine_state(ev->machine, &tracker);

	if (!sleep->is_on)
		*sleep = (struct sleep){ true, ev->ts, thread_id(acting_thread(ev)) };
}

static void end(struct model *model, struct machine *machine, int64_t ts)
{
	struct sleep *sleep = machine_state(machine, &tracker);

	if (sleep->is_on)
		clue_add(model, (struct clue_record){
					{ sleep->since, ts - sleep->since, sleep->thread, 0 },
					.cause = CAUSE_SUSPEND,
					.scope = SCOPE_HOST,
					.cpu = cpu_id(machine->host->id, 0) });
	sleep->is_on = false;
}

/* Threads stand still from when the kernel freezes them until it thaws them. */
static void on_step(const struct current_event *ev)
{
	if (get_int(ev, STARTS, 0) && has_word("freeze_processes", get_text(ev, ACTION)))
		begin(ev);
	else if (!get_int(ev, STARTS, 0) && has_word("thaw_processes", get_text(ev, ACTION)))
		end(ev->model, ev->machine, ev->ts);
}

static void on_message(const struct current_event *ev)
{
	if (kernel_log_report(ev)->kind == REPORT_SUSPEND)
		begin(ev);
	else if (kernel_log_report(ev)->kind == REPORT_RESUME)
		end(ev->model, ev->machine, ev->ts);
}

static const struct handler handlers[] = {
	{ "power:suspend_resume", fields, on_step },
	KERNEL_LOG_HANDLERS(on_message),
	{ 0 },
};

static struct tracker tracker = { handlers, { .machine = sizeof(struct sleep) }, .finish = end };

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->kind = FINDING_KINDS + CAUSE_SUSPEND - 1;
	finding->score = finding->total;
	finding->victims = 0;
	return true;
}

static void find(struct search *search, uint8_t cause)
{
	const GArray *clues = clues_list(clues_of(search->store));
	struct folds folds = { 0 };

	for (guint i = 0; i < clues->len; i++) {
		struct instance sleep =
			instance_of_clue(&g_array_index(clues, struct clue_record, i));

		if (sleep.cause == cause && scan_overlaps(search->scan, &sleep.head) &&
		    sleep.head.dur >= cause_threshold(cause) &&
		    (search->scan->host == ANY_HOST || search->scan->host == cpu_host(sleep.cpu)))
			folds_add(&folds, (uint64_t)sleep.cpu + 1, &sleep);
	}
	search_keep(search, &folds, BY_WORST, judge);
}

const struct cause cause_suspend = {
	.needs = "printk:console | power:suspend_resume | ttop:message",
	.tracker = &tracker,
	.covers = COVERS_WAITING | COVERS_READY,
	.root = ROOT_NONE,
	.find = find,
	.clause = "stood still while the machine was suspended",
	.summary = "The machine was suspended for {dur}[, at the request of {victim}]; no thread "
		   "was held up{repeats}",
	.proofs =
		(const char *const[]){
			"the kernel froze all processes, and thawed them {dur} later", NULL },
	.advice = "If the machine should stay awake, look at its power settings",
	.manual = "The whole machine slept. Waits that cross that time are nobody's delay, so this "
		  "is always a note.",
};
