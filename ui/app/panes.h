/* Chooses which views are in the panes and which has the focus. frame.c lays them out. */
#pragma once

#include "ui/app/app_state.h"

/* The view that keys go to: the top overlay, or else the pane with the focus. */
struct view *panes_target(const struct app *app);

/* The lower pane if it is a table, else NULL. */
struct view *panes_table(const struct app *app);

/* Puts `view`, which it borrows, in the lower pane, and closes any overlay. */
void panes_show(struct app *app, struct view *view, char tab);

/* Covers the panes with a page or a menu, and takes ownership of it. */
void panes_push_overlay(struct app *app, struct view *view);

/* Gives the timeline the whole screen. */
void panes_show_timeline(struct app *app);

/* Unless `is_fresh`, a table that was shown before comes back as it was left. */
void panes_show_preset(struct app *app, const struct preset *preset, bool is_fresh);

/* Shows the critical path of the current thread. */
void panes_show_path(struct app *app);

/* Shows the tab of a digit from '2' to '9' or, if that is shown already, its next preset. */
void panes_show_tab(struct app *app, char tab);

/* Shows the next table of the same digit or, for one that has no digit, of the same rows. */
void panes_show_next_table(struct app *app);

void panes_focus_next(struct app *app);

/* Moves the focus up to the nearest pane that has lanes. */
void panes_focus_lanes(struct app *app);

/* Undoes one step for Esc: a selection in progress, maximising, the focus, or the lower pane. */
void panes_go_back(struct app *app);
