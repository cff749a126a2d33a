/* What can be typed after ":". */
#pragma once

#include "ui/app/app_state.h"
#include "ui/app/pages.h"

/* Runs a line. If that fails, the error becomes the message on the last line. */
void commands_run(struct app *app, const char *line);

/* Whether the command writes a file or the clipboard, so that a replay must leave it out. */
bool commands_has_side_effects(const char *line);

/* Shows one of the user's SQL views: as a timeline if it has the columns, else as a table. */
void commands_show_view(struct app *app, const char *name);

/* The words that Tab may complete to. The caller frees the array, which borrows them. */
GPtrArray *commands_words(const struct app *app);

/* The help of each command in turn, then NULL. */
const struct command_help *commands_help(size_t index);
