#include "model/io/traffic.h"

/* The slowest sound disks move 10 MB in a second, and take as long to seek as to move 64 KB. */
#define BYTE_TIME 100
#define SEEK_BYTES 65536
/* No request is looked for that was issued this long before a wait. */
#define LONGEST_REQUEST (5 * SECOND)

uint64_t traffic_issue(struct traffic *traffic, int64_t ts, int64_t bytes, struct io_owner owner)
{
	traffic->ring[traffic->count % REMEMBERED_REQUESTS] =
		(struct issued_request){ ts, FOREVER, (uint32_t)MIN(bytes, UINT32_MAX), owner };
	return traffic->count++;
}

void traffic_complete(struct traffic *traffic, uint64_t number, int64_t ts)
{
	if (traffic->count - number <= REMEMBERED_REQUESTS)
		traffic->ring[number % REMEMBERED_REQUESTS].end = ts;
}

/* A weighted majority vote, which finds the name with over half of the load if there is one. */
struct vote {
	struct io_owner leader;
	int64_t lead, bytes;
};

static void cast_vote(struct vote *vote, const struct issued_request *request, int64_t weight)
{
	if (request->owner.name == vote->leader.name) {
		vote->lead += weight;
		vote->bytes += request->bytes;
	} else if (vote->lead > weight) {
		vote->lead -= weight;
	} else {
		*vote = (struct vote){ request->owner, weight - vote->lead, request->bytes };
	}
}

/*
 * A disk with a cache or a rate limit takes a burst at once, and makes the next requests pay for
 * it. So the load reaches back before `from`, by as long again.
 */
struct disk_load traffic_load(const struct traffic *traffic, int64_t from, int64_t ts,
			      uint32_t own_name)
{
	struct disk_load load = { 0 };
	struct vote vote = { 0 };

	from -= ts - from;
	for (uint64_t age = 1; age <= MIN(traffic->count, REMEMBERED_REQUESTS); age++) {
		const struct issued_request *request =
			&traffic->ring[(traffic->count - age) % REMEMBERED_REQUESTS];
		int64_t time = ((int64_t)request->bytes + SEEK_BYTES) * BYTE_TIME;

		if (request->ts < from - LONGEST_REQUEST)
			break;
		if (request->end < from)
			continue;
		if (!request->owner.thread) {
			load.unowned += time;
		} else if (request->owner.name == own_name) {
			load.own += time;
		} else {
			load.others += time;
			cast_vote(&vote, request, time);
		}
	}
	load.culprit = vote.leader.thread;
	load.culprit_bytes = vote.bytes;
	return load;
}
