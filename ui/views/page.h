/* A page of text to scroll through, such as the help. */
#pragma once

#include "ui/core/view.h"

/* The first line of `text` is the title, and a line that ends with ":" is a heading. */
struct view *page_new(struct ui_state *ui, const char *text);
