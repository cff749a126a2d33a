/* Holds back signals during a recording, so that none can interrupt its clean-up. */
#pragma once

#include "base/base.h"

#include <signal.h>

struct watch {
	sigset_t held, old_mask;
	int fatal; /* SIGTERM or SIGHUP, if one came */
	/* The last signal came from the terminal, so the command got it too. */
	bool is_from_keyboard;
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

/* Takes the pending signals, and returns whether one of them asks for the end. */
bool watch_drain(struct watch *watch);

/* Lets signals through again. SIGINT is used up; SIGTERM and SIGHUP are raised anew. */
void watch_end(struct watch *watch);
