/* The SQL views that users define. Load them before any other thread starts. */
#pragma once

#include "base/base.h"

#include <sqlite3.h>

/*
 * Fails, with the line, for anything in the file but CREATE VIEW. A later view replaces its
 * namesake.
 */
bool views_load(const char *path, GError **error);

/* Every *.sql in the user's own folder of views. One that fails gets a warning. */
void views_load_own(void);

/* The name of each in turn, then NULL. */
const char *views_name(size_t index);

/* Defines them all on a connection. */
void views_define(sqlite3 *db);
