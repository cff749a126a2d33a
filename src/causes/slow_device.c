/* Disk requests that were slow by any disk's standard. */
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"
#include "causes/ids.h"

#define WEIGHT 3

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->kind = FINDING_SLOW_DISK;
	finding->score = score_of_worst(finding, WEIGHT);
	return true;
}

static void find(struct search *search, uint8_t cause)
{
	struct scan scan = scan_within(search->scan);
	struct folds folds = { 0 };

	scan.min_dur = cause_threshold(cause);
	scan.threads = search->scan->threads;
	scan.host = search->scan->host;

	struct cursor *cursor =
		cursor_open(search->store, table_named("disk_requests"), &scan, NULL);

	for (const struct disk_record *request; (request = (const void *)cursor_next(cursor));) {
		const struct counter_row *disk =
			catalog_row(search->store->catalog, ROWS_COUNTERS, request->counter);

		if (disk)
			folds_add(&folds, (uint64_t)disk->id + 1,
				  &(struct instance){ request->head, cause, .object = disk->subject,
						      .cpu = NO_CPU,
						      .figures = { request->bytes, request->op,
								   request->path } });
	}
	cursor_close(cursor, NULL);
	search_keep(search, &folds, BY_WORST, judge);
}

#define REQUEST "[{0:bytes} ]{1:disk_op} on disk {object|?} took {dur}[, for {victim}][ ({2:name})]"

const struct cause cause_slow_device = {
	.needs = "block:block_rq_issue block:block_rq_complete",
	.threshold = 50 * MILLISECOND,
	.former_key = "slow_disk",
	.find = find,
	.clause = "waited for the slow disk {object}",
	.summary = "A " REQUEST "{repeats}",
	.proofs = (const char *const[]){ "a " REQUEST, NULL },
	.advice =
		"Check the health and the limits of {object}, and the kernel's log for its errors",
	.manual = "A disk was slow to complete a request. The object is the disk.",
};
