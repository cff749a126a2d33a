#include "ui/app/mouse.h"

#define ROWS_PER_NOTCH 3

static const struct pane *pane_at(const struct app *app, int y)
{
	for (int i = 0; i < app->pane_count; i++)
		if (y >= app->panes[i].y && y < app->panes[i].y + app->panes[i].height)
			return &app->panes[i];
	return NULL;
}

static void step_rows(struct view *view, int rows)
{
	for (int i = 0; i < ABS(rows); i++)
		view->ops->act(view, rows < 0 ? ACT_UP : ACT_DOWN);
}

static void use_rows(struct app *app, const struct pane *pane, struct mouse mouse)
{
	struct view *view = pane->view;
	int y = mouse.y - pane->y - pane->has_title;

	if (!app->overlays->len)
		app->focus = view;
	if (mouse.kind != MOUSE_CLICK) {
		step_rows(view, mouse.kind == MOUSE_WHEEL_UP ? -ROWS_PER_NOTCH : ROWS_PER_NOTCH);
		return;
	}
	if (y < 0 || !view->ops->rows_to)
		return;
	step_rows(view, view->ops->rows_to(view, y));
	if (app->overlays->len)
		view->ops->act(view, ACT_OPEN);
}

void mouse_act(struct app *app, struct mouse mouse)
{
	struct ui_state *ui = &app->ui;
	struct grid grid = ui_grid(ui);
	const struct pane *pane = pane_at(app, mouse.y);
	int column = mouse.x - ui->label_width;
	bool is_on_time = !app->overlays->len && column >= 0 && column < grid.columns &&
			  (pane ? pane->view->ops->has_lanes : mouse.y == 1);

	if (pane && (!is_on_time || mouse.kind == MOUSE_CLICK))
		use_rows(app, pane, mouse);
	if (!is_on_time)
		return;
	ui_set_cursor(ui, (grid_time(grid, column) + grid_time(grid, column + 1)) / 2);
	if (mouse.kind != MOUSE_CLICK)
		ui_zoom(ui, mouse.kind == MOUSE_WHEEL_UP);
}
