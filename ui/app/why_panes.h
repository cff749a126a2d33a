/* The panes that say why: the overview, one delay or row explained, and a thread's cycles. */
#pragma once

#include "ui/app/app_state.h"

/* Creates app->overview and app->why, which app_clear() frees. */
void why_panes_init(struct app *app);

/* Starts the search for findings once the trace is indexed, and points at the first. */
void why_panes_refresh(struct app *app);
void why_panes_show_overview(struct app *app);

/* Goes to the next finding if `step` is 1, or to the previous one if it is -1. */
void why_panes_step(struct app *app, int step);

/* Explains the current row, or else the selection, or the current thread's delay at the cursor. */
void why_panes_explain(struct app *app);

/* The command :cycles. */
bool why_panes_run_cycles(struct app *app, const char *text, GError **error);

/* Shows the critical path of the current row, or else of the current thread. */
void why_panes_follow(struct app *app);
