/* The boot chart of the range in view. */
#pragma once

#include "ui/core/view.h"

struct view *boot_view_new(struct ui_state *ui);
