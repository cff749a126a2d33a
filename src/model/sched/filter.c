#include "model/sched/filter.h"

/* An exec, or a switch that the kernel does not trace, also gives a contradiction now and then. */
#define LEAST_CONTRADICTIONS 2
#define SWITCHES_PER_CONTRADICTION 10

struct switch_counts {
	int64_t switches, contradictions;
};

/* What a CPU's last switch said. */
struct arrival {
	bool is_known;
	int64_t tid;
	guint gaps; /* how many the CPU had had */
};

enum {
	OLD_TID,
	NEW_TID
};

static const struct field_spec fields[] = {
	[OLD_TID] = { "prev_pid", AS_TID }, [NEW_TID] = { "next_pid", AS_TID }, { 0 }
};

static void doubt(struct thread *thread)
{
	if (thread)
		thread->is_unfollowed = true;
}

/* An exec gives a thread its leader's tid. */
static bool is_in_exec(const struct thread *thread)
{
	return thread && (call_kind(thread) == CALL_EXEC || thread->row.former_tid != NONE ||
			  thread->has_swapped_tid);
}

static void on_switch(const struct current_event *ev)
{
	struct switch_counts *counts = machine_state(ev->machine, &filter_tracker);
	struct arrival *last = ev->cpu ? cpu_state(ev->cpu, &filter_tracker) : NULL;
	int64_t leaving = get_int(ev, OLD_TID, 0);

	if (!last)
		return;
	counts->switches++;
	if (G_UNLIKELY(last->tid != leaving) && last->is_known && !ev->cpu->is_blind &&
	    last->gaps == ev->cpu->blind_spots->len && !is_in_exec(ev->cpu->current)) {
		counts->contradictions++;
		doubt(cpu_thread(ev->model, ev->cpu, leaving));
		doubt(thread_find(ev->machine, last->tid));
	}
	*last = (struct arrival){ true, get_int(ev, NEW_TID, 0), ev->cpu->blind_spots->len };
	ev->machine->is_filtered =
		counts->contradictions >= LEAST_CONTRADICTIONS &&
		counts->contradictions * SWITCHES_PER_CONTRADICTION >= counts->switches;
}

static void finish(struct model *model, struct machine *machine, int64_t ts G_GNUC_UNUSED)
{
	const struct switch_counts *counts = machine_state(machine, &filter_tracker);

	if (machine->is_filtered)
		g_ptr_array_add(model->sources->warnings,
				g_strdup_printf("the trace seems filtered to some tasks: %" PRId64
						" of %" PRId64
						" switches do not follow from the one before. What "
						"the other tasks did is unknown",
						counts->contradictions, counts->switches));
}

static const struct handler handlers[] = {
	{ "sched:sched_switch", fields, on_switch },
	{ NO_TRUE_TIMES, .recorded = RECORDED_NO_TIMES },
	{ 0 },
};

struct tracker filter_tracker = {
	handlers,
	{ .machine = sizeof(struct switch_counts), .cpu = sizeof(struct arrival) },
	.finish = finish,
};
