/* perf's records of when the threads of one command ran. They say nothing of any other thread. */
#pragma once

#include "model/tracker.h"

extern struct tracker own_switches_tracker;
