#include "analysis/findings/rate.h"

#define BUCKET (SECOND / RATE_BUCKETS)

static void advance(struct loss_rate *rate, int64_t bucket)
{
	rate->newest = MAX(rate->newest, bucket - RATE_BUCKETS);
	while (rate->newest < bucket) {
		int64_t *lost = &rate->buckets[++rate->newest % RATE_BUCKETS].lost;

		rate->sum -= *lost;
		*lost = 0;
	}
}

/* The trouble began in the first part of this second that had its share of the bar. */
static void note_onset(struct loss_rate *rate, int64_t bar)
{
	rate->has_onset = true;
	rate->before = rate->total - rate->sum;
	for (int64_t bucket = rate->newest + 1; bucket <= rate->newest + RATE_BUCKETS; bucket++) {
		rate->onset = rate->buckets[bucket % RATE_BUCKETS].first;
		if (rate->buckets[bucket % RATE_BUCKETS].lost >= bar / RATE_BUCKETS)
			return;
		rate->before += rate->buckets[bucket % RATE_BUCKETS].lost;
	}
}

void loss_rate_add(struct loss_rate *rate, const struct lost_time *lost, int64_t bar)
{
	int64_t total = rate->total + lost->total;
	/* An even loss is at its peak after its first second. */
	int64_t end = MIN(lost->to, lost->from + 2 * SECOND);

	for (int64_t bucket = lost->from / BUCKET; bucket * BUCKET < end; bucket++) {
		int64_t part = lost_time_within(lost, bucket * BUCKET, (bucket + 1) * BUCKET);

		advance(rate, bucket);
		if (bucket <= rate->newest - RATE_BUCKETS)
			continue;
		if (!rate->buckets[bucket % RATE_BUCKETS].lost)
			rate->buckets[bucket % RATE_BUCKETS].first =
				MAX(lost->from, bucket * BUCKET);
		rate->buckets[bucket % RATE_BUCKETS].lost += part;
		rate->sum += part;
		rate->total += part;
		rate->peak = MAX(rate->peak, rate->sum);
		if (!rate->has_onset && rate->sum >= bar)
			note_onset(rate, bar);
	}
	rate->total = total;
}
