/* What keys do to the timeline's rows: folding, pinning, ranking, opening and narrowing. */
#pragma once

#include "ui/timeline/timeline_state.h"

/* False passes the action on, which may then apply to a thread that this has made current. */
bool row_actions_run(struct timeline *timeline, enum action action);
