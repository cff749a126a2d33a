/* A list of items to choose from, each of which runs a command. */
#pragma once

#include "ui/core/view.h"
#include "ui/widgets/menu_items.h"

/* `text` is the title. Takes ownership of `items`, from menu_items_new(). */
struct view *menu_new(struct ui_state *ui, const char *text, GArray *items);
