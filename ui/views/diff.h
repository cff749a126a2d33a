/* What changed since an earlier trace. Each row leads to its thread in the one being browsed. */
#pragma once

#include "ui/core/view.h"

struct baseline;

/* `baseline` must outlive the jobs of `ui`. */
struct view *diff_view_new(struct ui_state *ui, const struct baseline *baseline);
