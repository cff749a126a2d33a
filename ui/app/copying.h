/*
 * The screen as text, with the command that reproduces it, for the clipboard or a file; and
 * reports.
 */
#pragma once

#include "ui/app/app_state.h"

/* The commands :copy, :write and :write!. */
bool copying_run_copy(struct app *app, const char *text, GError **error);
bool copying_run_write(struct app *app, const char *name, GError **error);
bool copying_run_overwrite(struct app *app, const char *name, GError **error);

/* The commands :report and :report!. They cover the whole trace. */
bool copying_run_report(struct app *app, const char *name, GError **error);
bool copying_run_new_report(struct app *app, const char *name, GError **error);
