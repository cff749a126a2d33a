/* The flame graph of the selection, with its root at the top. */
#pragma once

#include "ui/core/view.h"

struct view *flame_new(struct ui_state *ui);
