/*
 * Bookmarks and the last position. They are kept apart from the stores, by the trace's UUID and
 * the raw time of its clock, so they outlive the cache and hold when the trace gains older parts.
 */
#pragma once

#include "ui/core/ui_state.h"

struct bookmark {
	struct place place;
	char *note;
};

/* In time order, as an array of struct bookmark. NULL if a file of them cannot be read. */
GArray *bookmarks_load(const struct ui_state *ui, GError **error);

/* Saves the current place as a bookmark, replacing any at the same instant. */
bool bookmark_save(const struct ui_state *ui, const char *note, GError **error);

/* Removes the bookmark at the cursor. Fails if there is none. */
bool bookmark_remove(const struct ui_state *ui, GError **error);

/* Errors are ignored, since little is lost. `tab` is the digit of the view. */
void last_place_save(const struct ui_state *ui, char tab);
bool last_place_load(const struct ui_state *ui, struct place *place, char *tab);
