/* The timeline: the CPUs' lanes above those of the process tree. */
#pragma once

#include "ui/core/view.h"

struct view *timeline_new(struct ui_state *ui);
