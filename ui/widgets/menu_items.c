#include "ui/widgets/menu_items.h"

static void item_clear(void *data)
{
	struct menu_item *item = data;

	g_free(item->name);
	g_free(item->help);
	g_free(item->command);
}

GArray *menu_items_new(void)
{
	GArray *items = g_array_new(FALSE, FALSE, sizeof(struct menu_item));

	g_array_set_clear_func(items, item_clear);
	return items;
}

void menu_items_add(GArray *items, const char *name, const char *help, const char *command)
{
	struct menu_item item = { g_strdup(name), g_strdup(help), g_strdup(command) };

	g_array_append_val(items, item);
}
