/* What the kernel reported in its log: hung tasks, lockups, RCU stalls, oopses and I/O errors. */
#include "analysis/findings/search.h"
#include "base/words.h"

/* The log does not say how long most of these lasted. A cause that explains one ranks above it. */
#define SCORE SECOND
#define KINDS (EPISODE_IO_ERROR - EPISODE_HUNG_TASK + 1)

/* An empty floppy or optical drive reports errors whenever something probes it. */
static bool is_removable(struct store *store, int64_t disk)
{
	return starts_with_word(store_string_or(store, disk, ""), "fd sr");
}

static bool judge(const struct search *search, struct finding *finding)
{
	const struct instance *worst = &finding->worst;

	finding->kind = FINDING_HUNG_TASK + worst->proof - EPISODE_HUNG_TASK;
	finding->severity = problem_if(!is_removable(search->store, worst->object));
	finding->score =
		finding->kind == FINDING_KERNEL_OOPS ? DEATH_SCORE : SCORE + finding->count;
	return true;
}

static bool is_wanted(const struct search *search, const struct episode_record *episode)
{
	const struct scan *scan = search->scan;

	if (episode->kind < EPISODE_HUNG_TASK || episode->kind > EPISODE_IO_ERROR ||
	    episode->head.dur < 0)
		return false;
	return episode->head.thread
		       ? search_covers(search, episode->head.thread)
		       : !scan->threads && (scan->host == ANY_HOST || scan->host == episode->peer);
}

/* Tasks that hang together nearly always do so for one reason, so they are one finding. */
static void find(struct search *search)
{
	struct scan scan = scan_within(search->scan);
	struct folds folds[KINDS] = { 0 };

	if (!(search->store->catalog->trace.recorded & RECORDED_MESSAGES))
		return;
	scan.ordered = true;

	struct cursor *cursor = cursor_open(search->store, table_named("episodes"), &scan, NULL);

	for (const struct episode_record *episode; (episode = (const void *)cursor_next(cursor));) {
		struct instance instance = instance_of_episode(episode);

		instance.peer = 0;
		if (is_wanted(search, episode))
			folds_add(&folds[episode->kind - EPISODE_HUNG_TASK],
				  hash_step((uint64_t)episode->peer, (uint64_t)episode->object) | 1,
				  &instance);
	}
	cursor_close(cursor, NULL);
	for (size_t i = 0; i < KINDS; i++)
		search_keep(search, &folds[i], BY_WORST, judge);
}

const struct finder finder_kernel_log = { .find = find };
