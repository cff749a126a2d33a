/* Builds the sources again from a store's rows: the reverse of model/source_rows.c. */
#pragma once

#include "input/stream.h"
#include "store/store.h"

/* Also appends each class to `classes`, by its stored id. False if the rows make no sense. */
bool restore_sources(struct store *store, struct intake *intake, GPtrArray *classes);
