#include "causes/lock_waits.h"

#define LEAST_WAITS 3
#define LONG_WAIT SECOND

uint32_t lock_culprit(const struct wait_end *end, int64_t from, const struct last_lock_wait *wakers,
		      int percent)
{
	int64_t shared = wakers->to - MAX(wakers->from, from);

	return wakers->culprit && wakers->culprit != thread_id(end->thread) &&
			       shared > (end->ts - from) / 100 * percent
		       ? wakers->culprit
		       : thread_id(end->by);
}

/* A program may wait for a lock on purpose, as a standby does, so that alone is only a note. */
bool judge_lock_waits(const struct search *search, struct finding *finding)
{
	const struct instance *worst = &finding->worst;
	bool is_convoy = finding->victims > 1 && finding->count_of_all >= LEAST_WAITS &&
			 finding->total_of_all >= (finding->to - finding->from) / 5;

	finding->worst.cpu = NO_CPU;
	if (worst->proof != LOCK_IN_REQUEST && (!is_convoy || worst->proof != LOCK_BY_CALL))
		finding->severity = SEVERITY_NOTE;
	if (!is_convoy)
		return worst->head.dur >= LONG_WAIT ||
		       (worst->proof == LOCK_IN_REQUEST && judge_peak(search, finding));
	finding->kind = FINDING_LOCK_CONVOY;
	finding->count = finding->count_of_all;
	finding->total = finding->total_of_all;
	return true;
}
