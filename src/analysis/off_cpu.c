#include "analysis/off_cpu.h"

#include "store/lane_reader.h"

/* How many intervals are looked at on each side of an instant. */
#define MAX_STEPS 512

static bool is_same_stretch(const struct interval_info *a, const struct interval_info *b,
			    bool is_cpu)
{
	if (a->state != b->state || a->label != b->label)
		return false;
	return is_cpu ? a->object == b->object : a->state == STATE_READY;
}

bool stretch_at(struct store *store, int64_t lane, int64_t ts, struct interval *stretch)
{
	bool is_cpu = lane % LANE_KINDS == LANE_CPU;
	const struct interval *near;
	struct lane_reader reader;

	if (!lane_interval_at(store, lane, ts, stretch))
		return false;
	lane_reader_init(&reader, store, lane);
	for (int step = 0;
	     step < MAX_STEPS && (near = lane_seek(&reader, stretch->ts - 1)) &&
	     near->ts < stretch->ts && is_same_stretch(&near->info, &stretch->info, is_cpu);
	     step++)
		stretch->ts = near->ts;
	for (int step = 0; step < MAX_STEPS && (near = lane_seek(&reader, stretch->end)) &&
			   is_same_stretch(&near->info, &stretch->info, is_cpu);
	     step++)
		stretch->end = near->end;
	lane_reader_clear(&reader);
	return true;
}

bool off_cpu_at(struct store *store, int64_t thread, int64_t ts, struct off_cpu *off_cpu)
{
	int64_t lane = lane_id(LANE_THREAD, thread);
	struct interval here, wait, ready;

	if (!stretch_at(store, lane, ts, &here) || here.info.state < STATE_READY)
		return false;
	wait = ready = here;
	if (here.info.state != STATE_READY) {
		if (!stretch_at(store, lane, here.end, &ready) || ready.info.state != STATE_READY)
			ready.end = here.end;
	} else if (!lane_interval_at(store, lane, here.ts - 1, &wait) ||
		   !state_is_wait(wait.info.state)) {
		wait = (struct interval){ here.ts,
					  here.ts,
					  { .source = here.info.source, .peer = here.info.peer } };
	}
	*off_cpu = (struct off_cpu){
		wait.ts, MAX(wait.end - MAX(info_detail(&wait.info, WAKE_TIMER), 0), wait.ts),
		wait.end, ready.end, wait.info
	};
	return true;
}
