/* A store as an input, so that one from an older ttop can be indexed again without its trace. */
#pragma once

#include "input/stream.h"

/* Restores the sources as they were, and adds one stream with every event and gap. */
bool replay_open(const char *path, struct intake *intake, GError **error);
