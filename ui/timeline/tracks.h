/* A user's own timeline, above the time of each label within the selection. */
#pragma once

#include "ui/core/view.h"

/* `name` is that of the SQL view. */
struct view *tracks_view_new(struct ui_state *ui, const char *name);
