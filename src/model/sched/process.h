/* The process tree: forks, execs, exits, and what the state dump adds. */
#pragma once

#include "model/tracker.h"

extern struct tracker process_tracker;
