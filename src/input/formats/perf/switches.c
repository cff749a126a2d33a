#include "input/formats/perf/switches.h"

#define ASLEEP 1
/* The task that is leaving for good has no tid any more. */
#define DEAD 16

void perf_add_switch(struct recording *recording, const struct perf_switch *change, int64_t ts,
		     int64_t cpu)
{
	bool is_whole = change->next != NONE;

	if (is_whole && (!change->is_out || recording_declares(recording, "sched:sched_switch")))
		return;
	recording_begin(recording, is_whole         ? "sched_switch"
				   : change->is_out ? "perf:switch_out"
						    : "perf:switch_in");
	recording_thread(recording, change->tid, change->name);
	recording_context(recording, "pid", change->pid);
	if (is_whole) {
		if (change->tid >= 0)
			recording_int(recording, "prev_pid", change->tid);
		recording_int(recording, "prev_state",
			      change->tid < 0        ? DEAD
			      : change->is_preempted ? 0
						     : ASLEEP);
		recording_int(recording, "next_pid", change->next);
		recording_slice(recording, "next_comm", change->next_name);
	} else if (change->is_out) {
		recording_int(recording, "preempted", change->is_preempted);
	}
	recording->unread += !recording_end(recording, ts, cpu);
}
