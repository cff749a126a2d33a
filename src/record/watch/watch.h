/* The flight recorder: keeps the last seconds in memory, and saves them when a trigger fires. */
#pragma once

#include "record/request.h"
#include "record/watch/catches.h"

enum verdict {
	VERDICT_PROBLEM,
	VERDICT_FAILED,
	VERDICT_NO_PROBLEM
};

struct watch_request {
	struct request recording; /* its folder holds the catches, and its max_size bounds them */
	char *const *triggers;    /* ends with NULL; or NULL for the defaults */
	int64_t window, interval, keep;

	/* Writes a catch's report, and sets its cause and finding. It runs in a child process. */
	enum verdict (*review)(struct catch *catch, const void *data);
	const void *data;
};

/*
 * Runs until a signal stops it or its duration is over. SIGTERM and SIGHUP are raised again once
 * nothing is left to clean up. Call it before any other thread starts.
 */
bool watch(const struct watch_request *request, GError **error);
