/* What the causes `lock` and `file_lock` share. */
#pragma once

#include "analysis/findings/search.h"
#include "model/threads.h"

#define CONVOY_SUMMARY                                                                             \
	"Threads queued {count} times for one lock ({object|not named}), for {total} in all "      \
	"within {span}; {victim} waited longest, {dur}[, in {stack}], until {culprit} released it"

/* Labels a wait for a lock with the tracker's cause, and blames the thread that ended it. */
void label_lock_wait(const struct model *model, const struct tracker *tracker,
		     const struct wait_end *end);

/* Waits for one lock are a finding if several threads keep queueing for it. */
bool judge_convoy(const struct search *search, struct finding *finding);
