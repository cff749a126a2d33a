/* Programs that wait by asking again and again. */
#include "analysis/findings/search.h"

#define LEAST_POLLING (20 * MILLISECOND)
#define POLL_SPACING (MILLISECOND / 2)

static uint64_t key(const struct search *search G_GNUC_UNUSED, const struct episode_record *episode,
		    const struct thread_entry *thread)
{
	return episode->kind == EPISODE_POLLING && episode->value > episode->head.dur / POLL_SPACING
		       ? key_by_name(thread)
		       : 0;
}

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->kind = FINDING_BUSY_POLLING;
	finding->score = finding->total / 4;
	return finding->total >= LEAST_POLLING && finding->worst.head.dur >= LEAST_POLLING / 2;
}

const struct finder finder_polling = { key, judge, BY_TOTAL };
