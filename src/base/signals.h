/* Turns the signals that end a program into a request, so that it can clean up first. */
#pragma once

#include "base/progress.h"

/* Catches SIGINT, SIGTERM, SIGHUP and SIGPIPE. A second one ends the program at once. */
void signals_catch(void);

bool signals_stop_requested(void);

/* A progress that is cancelled as soon as one of those signals is caught. */
struct progress *signals_progress(void);

/* If a signal was caught, raises it again, so that the shell sees why the program ended. */
void signals_obey(void);
