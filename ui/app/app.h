/* The browser without its terminal: create it, give it keys and commands, and draw its frames. */
#pragma once

#include "ui/app/commands.h"
#include "ui/app/frame.h"
#include "ui/app/keys.h"

/* `name` is the trace's, for the first line. It must outlive the app. */
void app_init(struct app *app, const char *name);
void app_clear(struct app *app);
