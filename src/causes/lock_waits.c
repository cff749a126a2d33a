#include "causes/lock_waits.h"

#include "model/labels.h"

#define LEAST_WAITS 3

void label_lock_wait(const struct model *model, const struct tracker *tracker,
		     const struct wait_end *end)
{
	if (end->by && end->has_start && end->ts - end->from >= tracker_floor(model, tracker))
		label_interval(end->thread,
			       (struct blame){ tracker->cause, .object = end->thread->now.object,
					       .culprit = thread_id(end->by) });
}

bool judge_convoy(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->kind = FINDING_LOCK_CONVOY;
	finding->worst.cpu = NO_CPU;
	finding->count = finding->count_of_all;
	finding->total = finding->total_of_all;
	return finding->victims > 1 && finding->count >= LEAST_WAITS &&
	       finding->total >= (finding->to - finding->from) / 5;
}
