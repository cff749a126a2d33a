/* Sends each key to the prompt, to the view with the focus, or to the panes. */
#pragma once

#include "ui/app/app_state.h"

/* Also serves any request that a view makes in answer to the key. */
void keys_handle(struct app *app, keycode key);
