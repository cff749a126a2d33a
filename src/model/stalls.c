#include "model/stalls.h"

#define OPEN_SUMS 6

/* A stall this long gets a record to itself, so that its time is exact in any range. */
#define LONG_STALL (10 * MILLISECOND)
/* Shorter ones share a record for this long. */
#define LONGEST_SUM (50 * MILLISECOND)

struct stall_sums {
	struct stall_record open[OPEN_SUMS];
	struct stall_record last; /* one stall, which the next interval may go on with */
};

static void write_stall(struct writer *writer, struct stall_record *record)
{
	if (record->count)
		writer_record(writer, SERIES_STALLS, &record->head);
	record->count = 0;
}

static bool is_alike(const struct stall_record *a, const struct stall_record *b)
{
	return a->count && a->cause == b->cause && a->culprit == b->culprit &&
	       a->object == b->object && a->evidence == b->evidence && a->proof == b->proof;
}

/* The sum with the same label, or else a free one, or else the oldest. */
static struct stall_record *sum_for(struct stall_sums *sums, const struct stall_record *stall)
{
	struct stall_record *oldest = sums->open;

	for (struct stall_record *sum = sums->open; sum < sums->open + OPEN_SUMS; sum++) {
		if (is_alike(sum, stall))
			return sum;
		if (oldest->count && (!sum->count || sum->head.ts < oldest->head.ts))
			oldest = sum;
	}
	return oldest;
}

static void close_last(struct writer *writer, struct stall_sums *sums)
{
	struct stall_record *stall = &sums->last, *sum = sum_for(sums, stall);
	int64_t end = stall->head.ts + stall->head.dur;

	if (!stall->count)
		return;
	if (stall->lost >= LONG_STALL || !is_alike(sum, stall) ||
	    end - sum->head.ts > LONGEST_SUM) {
		write_stall(writer, sum);
		*sum = *stall;
		if (stall->lost >= LONG_STALL)
			write_stall(writer, sum);
		return;
	}

	struct stall_record before = *sum;

	*sum = stall->worst_dur > before.worst_dur ? *stall : before;
	sum->head = (struct head){ before.head.ts, end - before.head.ts, before.head.thread, 0 };
	sum->lost = before.lost + stall->lost;
	sum->count = before.count + 1;
	sum->has_late_timer = before.has_late_timer | stall->has_late_timer;
}

void stalls_add(struct writer *writer, struct stall_sums **sums, const struct thread_row *thread,
		const struct interval *interval)
{
	const struct interval_info *info = &interval->info;
	int64_t dur = interval->end - interval->ts;
	struct stall_record stall = { { interval->ts, dur, thread->id, 0 },
				      .lost = dur,
				      .count = 1,
				      .worst_ts = interval->ts,
				      .worst_dur = dur,
				      .cause = info->blame.cause,
				      .culprit = info->blame.culprit,
				      .object = (int32_t)info->blame.object,
				      .evidence = info->blame.evidence,
				      .proof = info->blame.proof,
				      .call = info->label,
				      .cpu = info->cpu,
				      .prio = thread->prio,
				      .has_late_timer = info_detail(info, WAKE_TIMER) > 0 };

	*sums = *sums ? *sums : g_new0(struct stall_sums, 1);

	struct stall_record *last = &(*sums)->last;

	if (is_alike(last, &stall) && last->head.ts + last->head.dur == interval->ts) {
		last->lost = last->worst_dur = last->head.dur += dur;
		last->has_late_timer |= stall.has_late_timer;
		return;
	}
	close_last(writer, *sums);
	*last = stall;
}

void stalls_flush(struct writer *writer, struct stall_sums **sums)
{
	if (!*sums)
		return;
	close_last(writer, *sums);
	for (size_t i = 0; i < OPEN_SUMS; i++)
		write_stall(writer, &(*sums)->open[i]);
	g_clear_pointer(sums, g_free);
}
