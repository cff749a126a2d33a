#include "ui/views/menu.h"

#include "base/text.h"
#include "ui/widgets/strip.h"

struct menu {
	struct view view;
	char *title;
	GArray *items;
	int current, top;
};

static const struct menu_item *item_at(const struct menu *menu, int index)
{
	return index >= 0 && (guint)index < menu->items->len
		       ? &g_array_index(menu->items, struct menu_item, index)
		       : NULL;
}

static void refresh(struct view *view)
{
	struct menu *menu = (struct menu *)view;

	keep_in_view(&menu->top, menu->current, view->height, (int)menu->items->len);
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct menu *menu = (const struct menu *)view;
	const struct menu_item *item;
	int width = 0;

	for (int i = 0; (item = item_at(menu, i)); i++)
		width = MIN(MAX(width, canvas_measure(item->name)), canvas.width / 2);
	for (int y = 0; y < canvas.height && (item = item_at(menu, menu->top + y)); y++) {
		bool is_current = menu->top + y == menu->current;
		style_t style = is_current ? INK_ACCENT | LOOK_REVERSE : INK_PLAIN;

		canvas_fill(canvas_line(canvas, y), ' ', style);
		canvas_put(canvas, 0, y, is_current ? '>' : ' ', style);
		canvas_text(canvas_part(canvas, 2, y, width, 1), 0, 0, item->name, style);
		canvas_text(canvas, width + 4, y, item->help, is_current ? style : INK_DIM);
	}
	if (item_at(menu, menu->top + canvas.height))
		canvas_put(canvas, canvas.width - 1, canvas.height - 1, u'▼', INK_DIM);
}

static int rows_to(const struct view *view, int y)
{
	const struct menu *menu = (const struct menu *)view;

	return menu->top + y - menu->current;
}

static bool act(struct view *view, enum action action)
{
	struct menu *menu = (struct menu *)view;
	int step = action_step(action, view->height);

	menu->current = CLAMP(menu->current + step, 0, MAX((int)menu->items->len - 1, 0));
	if (action != ACT_OPEN && action != ACT_FOLD)
		return step != 0;
	if (item_at(menu, menu->current))
		ui_post_request(view->ui, REQUEST_COMMAND, item_at(menu, menu->current)->command);
	return true;
}

static void title(struct view *view, GString *out)
{
	g_string_append(out, ((const struct menu *)view)->title);
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, NULL, "Enter choose  / search  Esc back  ? help");
}

static const char *text_at(const struct view *view, int index)
{
	return item_at((const struct menu *)view, index)->name;
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	struct menu *menu = (struct menu *)view;

	view_search(view, (struct listing){ text_at, (int)menu->items->len, &menu->current }, text,
		    direction, is_new);
}

static void menu_free(struct view *view)
{
	struct menu *menu = (struct menu *)view;

	g_array_unref(menu->items);
	g_free(menu->title);
	g_free(menu);
}

struct view *menu_new(struct ui_state *ui, const char *text, GArray *items)
{
	static const struct view_ops ops = { refresh, draw,       act,    menu_free,         title,
					     NULL,    draw_hints, search, .rows_to = rows_to };
	struct menu *menu = g_new0(struct menu, 1);

	*menu = (struct menu){ { &ops, ui }, g_strdup(text), items };
	return &menu->view;
}
