/* A disk was slow to complete a request, though it had little else to do. */
#include "analysis/clues.h"
#include "analysis/findings/search.h"
#include "analysis/thresholds.h"
#include "causes/ids.h"
#include "model/io/disk.h"
#include "model/labels.h"

#define WEIGHT 3

/* A clue is a wait, or else a request, for a disk that nobody is seen to wait for. */
enum {
	OF_WAIT,
	OF_REQUEST
};

/* Its figures are those of the request. */
enum {
	BYTES,
	OPERATION,
	PATH
};

static struct tracker tracker;

static bool is_slow(const struct model *model, const struct completion *done)
{
	if (!done || !done->disk || done->issued == NONE ||
	    done->ts - done->issued < tracker_floor(model, &tracker))
		return false;

	struct disk_load load = traffic_load(done->traffic, done->issued, done->ts, 0);

	return disk_load_total(&load) < done->ts - done->issued;
}

static void add_clue(struct model *model, struct head head, const struct completion *done,
		     int proof)
{
	clue_add(model, (struct clue_record){ head,
					      { [BYTES] = done->bytes,
						[OPERATION] = done->op,
						[PATH] = (int32_t)done->path },
					      CAUSE_SLOW_DEVICE,
					      proof == OF_WAIT ? SCOPE_THREAD : SCOPE_PRIVATE,
					      NO_CPU,
					      .object = writer_string(model->writer, done->disk),
					      .proof = proof });
}

static void on_completion(const struct current_event *ev)
{
	const struct completion *done = ev->cpu ? disk_last_completion(ev->cpu) : NULL;

	if (is_slow(ev->model, done) && done->ts == ev->ts)
		add_clue(ev->model,
			 (struct head){ done->issued, done->ts - done->issued, done->thread, 0 },
			 done, OF_REQUEST);
}

static void on_wait_end(struct model *model, struct wait_end *end)
{
	const struct completion *done = disk_behind(end);

	if (is_slow(model, done))
		add_clue(model,
			 (struct head){ end->from, end->ts - end->from, thread_id(end->thread), 0 },
			 done, OF_WAIT);
}

static const struct handler handlers[] = { { "block:block_rq_complete", NULL, on_completion },
					   { 0 } };

static struct tracker tracker = { handlers, .waits.states = 1U << STATE_DISK_SLEEPING,
				  .wait_ends = on_wait_end };

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->kind = FINDING_SLOW_DISK;
	finding->score = MAX(finding->score, score_of_worst(finding, WEIGHT));
	finding->worst.cpu = NO_CPU;
	return true;
}

static bool has_finding(const struct search *search, int64_t disk)
{
	for (guint i = 0; i < search->findings->len; i++) {
		const struct finding *finding = &g_array_index(search->findings, struct finding, i);

		if (finding->kind == FINDING_SLOW_DISK && finding->worst.object == disk)
			return true;
	}
	return false;
}

/* Requests that overlap are slow for one reason, so their time counts once. */
static void find(struct search *search, uint8_t cause)
{
	const GArray *clues = clues_list(clues_of(search->store));
	const struct scan *scan = search->scan;
	struct folds folds = { .counts_overlap_once = true };

	for (guint i = 0; i < clues->len; i++) {
		struct instance request =
			instance_of_clue(&g_array_index(clues, struct clue_record, i));
		bool is_wanted = request.head.thread ? search_covers(search, request.head.thread)
						     : !scan->threads && scan->host == ANY_HOST;

		if (request.cause == cause && request.proof == OF_REQUEST && is_wanted &&
		    request.head.dur >= cause_threshold(cause) &&
		    scan_overlaps(search->scan, &request.head) &&
		    !has_finding(search, request.object))
			folds_add(&folds, (uint64_t)request.object + 1, &request);
	}
	search_keep(search, &folds, BY_WORST, judge);
}

#define REQUEST "[{0:bytes} ]{1:disk_op} on disk {object|?} took {dur}[, for {victim}][ ({2:name})]"

const struct cause cause_slow_device = {
	.needs = "block:block_rq_issue block:block_rq_complete",
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 50 * MILLISECOND,
	.floor = 50 * MILLISECOND,
	.former_key = "slow_disk",
	.root = ROOT_OBJECT,
	.resource = RESOURCE_DISK,
	.judge = judge,
	.find = find,
	.clause = "waited for the slow disk {object}",
	.summary = "A " REQUEST ", with little else queued{repeats}",
	.proofs =
		(const char *const[]){
			[OF_WAIT] = "{victim} waited {dur}[ in {call}] for a [{0:bytes} "
				    "]{1:disk_op}, while {object} had little else to do",
			[OF_REQUEST] = "a " REQUEST,
			NULL,
		},
	.advice =
		"Check the health and the limits of {object}, and the kernel's log for its errors",
	.manual = "A disk was slow to complete a request: slower than 10 MB/s and 150 requests a "
		  "second would explain, given all that it had to do. The object is the disk.",
};
