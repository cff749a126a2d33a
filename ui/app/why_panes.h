/* The panes that say why: the findings, one delay explained, and a thread's cycles. */
#pragma once

#include "ui/app/app_state.h"

/* Creates app->findings and app->why, which app_clear() frees. */
void why_panes_init(struct app *app);

/* Starts the search for findings once the trace is indexed, and opens on them if it should. */
void why_panes_refresh(struct app *app);
void why_panes_show_findings(struct app *app);

/* Goes to the next finding if `step` is 1, or to the previous one if it is -1. */
void why_panes_step(struct app *app, int step);

/* Explains the current cycle, the selection, or the current thread's delay at the cursor. */
void why_panes_explain(struct app *app);

/* The command :cycles. */
bool why_panes_run_cycles(struct app *app, const char *text, GError **error);
