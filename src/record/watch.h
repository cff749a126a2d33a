/* Holds back signals during a recording, so that none can cut its cleaning short. */
#pragma once

#include "base/base.h"

#include <signal.h>

struct watch {
	sigset_t held, old_mask;
	int fatal;             /* SIGTERM or SIGHUP, if one came */
	bool is_from_keyboard; /* the last signal, which then reached the command too */
};

void watch_begin(struct watch *watch);

/*
 * Takes the next of SIGINT, SIGTERM, SIGHUP, SIGUSR1 and SIGCHLD, or returns 0 at `deadline`,
 * which is in nanoseconds on the clock of watch_now.
 */
int watch_next(struct watch *watch, int64_t deadline);

int64_t watch_now(void);

/* Whether a signal asks for the end of the recording. */
bool watch_is_stop(int number);

/* Takes the signals that have come, and tells whether one of them does. */
bool watch_drain(struct watch *watch);

/* Lets signals through again. SIGINT is used up; SIGTERM and SIGHUP are raised anew. */
void watch_end(struct watch *watch);
