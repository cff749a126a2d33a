/* One event that two channels recorded must reach the trackers once. */
#pragma once

#include "model/world.h"

/* Whether another channel of the machine declares an event of this class's name. */
bool twins_possible(const struct model *model, const struct channel *channel, const char *name);

/* Whether the event in hand repeats one that another channel has just given. */
bool twins_is_repeat(const struct moment *m);
