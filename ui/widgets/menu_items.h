/* The entries of a menu. Any view may list some for the menu view to show. */
#pragma once

#include "base/base.h"

struct menu_item {
	char *name, *help;
	char *command; /* what Enter runs, as if typed after ":" */
};

/* An array of struct menu_item, which owns their texts. */
GArray *menu_items_new(void);

/* Copies the texts. */
void menu_items_add(GArray *items, const char *name, const char *help, const char *command);
