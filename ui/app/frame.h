/* Lays out and draws the screen: tabs, the axis, the panes, the detail lines and the hints. */
#pragma once

#include "ui/app/app_state.h"

/* Sizes the panes, and lets each view take its results and start its queries. It never waits. */
void frame_refresh(struct app *app, int width, int height);

/* Returns the column of the prompt's caret, or -1 if no prompt is open. */
int frame_draw(struct app *app, struct canvas screen);

/* The digit of the tab at a column of the first line, or 0. */
char frame_tab_at(const struct app *app, int column);
