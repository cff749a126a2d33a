/* Runs of syscalls that return at once with nothing. */
#pragma once

#include "model/tracker.h"

extern struct tracker polling_tracker;
