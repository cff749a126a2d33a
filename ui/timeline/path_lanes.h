/* The lanes of the critical path: one for each program that it passes through. */
#pragma once

#include "ui/core/view.h"

struct view *path_lanes_new(struct ui_state *ui);
