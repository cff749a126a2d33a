/* Holds back signals during a recording, so that none can interrupt its clean-up. */
#pragma once

#include "base/base.h"

#include <signal.h>

struct held_signals {
	sigset_t held, old_mask;
	int fatal; /* SIGTERM or SIGHUP, if one came */
	/* The last signal came from the terminal, so the command got it too. */
	bool is_from_keyboard;
};

void held_signals_begin(struct held_signals *signals);

/*
 * Takes the next of SIGINT, SIGTERM, SIGHUP, SIGUSR1 and SIGCHLD, or returns 0 at `deadline`,
 * which is in nanoseconds on the clock of monotonic_now.
 */
int held_signals_next(struct held_signals *signals, int64_t deadline);

int64_t monotonic_now(void);

/* Whether a signal asks for the end of the recording. */
bool is_stop_signal(int number);

/* Takes the pending signals, and returns whether one of them asks for the end. */
bool held_signals_drain(struct held_signals *signals);

/* Lets signals through again. SIGINT is used up; SIGTERM and SIGHUP are raised anew. */
void held_signals_end(struct held_signals *signals);
