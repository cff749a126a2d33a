/* Tells one TCP segment on two machines, and so who sent what wakes a thread here. */
#pragma once

#include "model/tracker.h"

extern struct tracker packets_tracker;
