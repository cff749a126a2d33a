/* The commands for bookmarks, and resuming where the user left off. ui/core/places stores both. */
#pragma once

#include "ui/app/app_state.h"

/* Reloads the times that the axis marks, if the bookmarks or the trace have changed. */
void bookmarks_refresh(struct app *app);

/* Goes to the position at which this trace was last left, if one was saved. */
void bookmarks_resume(struct app *app);

/* Call it before the first key: it logs keys that bring `ttop screen` to the same start. */
void bookmarks_log_start(struct app *app);

/* The commands :mark, :unmark, :marks and :place. */
bool bookmarks_run_mark(struct app *app, const char *note, GError **error);
bool bookmarks_run_unmark(struct app *app, const char *text, GError **error);
bool bookmarks_run_marks(struct app *app, const char *text, GError **error);
bool bookmarks_run_place(struct app *app, const char *text, GError **error);
