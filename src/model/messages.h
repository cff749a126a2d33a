/* What the kernel printed, and the lines of logs. Each log has a lane of marks. */
#pragma once

#include "model/tracker.h"

extern struct tracker messages_tracker;
