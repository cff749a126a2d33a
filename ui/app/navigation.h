/* The keys that move the cursor or change the current thread, whichever pane has the focus. */
#pragma once

#include "ui/app/app_state.h"

/* False if the action is not one of these. */
bool navigation_act(struct app *app, enum action action);

/* Jumps to the thread that the current one woke, once the search for it has finished. */
void navigation_refresh(struct app *app);

/* The range to show when the trace opens. */
struct range navigation_first_view(const struct ui_state *ui);
