/*
 * The first pass over virtual machines: which thread runs each CPU of a guest, and how their clocks
 * lie. A guest only runs between an entry and an exit, so its silences show its thread's absences.
 */
#pragma once

#include "index/clock_events.h"
#include "index/fit.h"

struct guests;

struct guests *guests_new(void);
void guests_free(struct guests *guests);

/* Takes every event of a kernel, with its host's own time. */
void guests_add(struct guests *guests, uint32_t host, const struct event *event,
		const struct clock_event *meaning);

struct guest_fit {
	uint32_t host;        /* that runs it */
	GArray *tids;         /* of int64_t: for each of its CPUs, a thread there or 0 */
	int64_t rival;        /* another thread that fits about as well, or 0 */
	struct bounds bounds; /* on the host's lead, by the guest's time */
};

/*
 * False if it is no traced host's guest. `chosen`, if given, is `tids` as the user has them. The
 * caller frees the arrays, whatever the result.
 */
bool guests_fit(const struct guests *guests, uint32_t guest, const GArray *chosen,
		struct guest_fit *fit);
