/* What the causes share for requests that lay unread at their server. */
#pragma once

#include "analysis/findings/search.h"
#include "analysis/requests.h"
#include "store/lane.h"

/* The figures of their clues. */
enum {
	QUEUED_SERVER,
	QUEUED_AHEAD /* how long the request ahead took */
};

/* A server's request, and what the thread that read it did while it lay there. */
struct queued_request {
	const struct request_record *request;
	struct lane_totals totals;
	struct request_record
		ahead; /* what it served most of that time; its thread is 0 if nothing */
	int64_t ahead_overlap;
};

/* Fills in a clue whose head and figures are set, or returns false. */
typedef bool (*queue_test)(struct store *store, const struct queued_request *queued,
			   struct clue_record *clue);

/* Appends a clue for each request that queued for the cause's floor and passes the test. */
void search_queued(struct store *store, uint8_t cause, GArray *clues, queue_test test);

/*
 * It is a problem if several requests queued for `least`, and for far longer than they usually
 * take.
 */
bool judge_queued(const struct search *search, struct finding *finding, int64_t least);
