/* Turns the signals that end a program into a request, so that it can clean up first. */
#pragma once

#include "base/progress.h"

/* Catches SIGINT, SIGTERM, SIGHUP and SIGPIPE. A second one ends the program at once. */
void signals_catch(void);

bool signals_stop_requested(void);

/* Cancelled by the first of them. */
struct progress *signals_progress(void);

/* If one was caught, dies of it now, as the shell expects. */
void signals_obey(void);
