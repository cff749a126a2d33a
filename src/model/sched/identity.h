/* Finds the thread that an event's contexts name, and notes what they tell of it. */
#pragma once

#include "model/tracker.h"

extern struct tracker identity_tracker;
