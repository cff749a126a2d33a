/* One event that two channels recorded must reach the trackers once. */
#pragma once

#include "model/cpus.h"

extern struct tracker duplicates_tracker;

/* Whether another channel of the machine declares an event of this class's name. */
bool duplicates_possible(const struct model *model, const struct channel *channel,
			 const char *name);

/* Whether the event in hand repeats one that another channel has just given. */
bool duplicates_is_repeat(const struct current_event *ev);
