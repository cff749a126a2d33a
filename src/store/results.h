/*
 * Results that are worked out once the store is whole, and kept in it. Each is an array of structs
 * that consist of 64-bit members alone. `key` covers all else that a result depends on.
 */
#pragma once

#include "store/store.h"

/* No one else may be writing to the store. */
bool result_save(const char *path, const char *name, uint64_t key, const GArray *rows,
		 GError **error);

/* NULL if the store has no such result, or if it is damaged or was saved with another key. */
GArray *result_load(struct store *store, const char *name, uint64_t key, size_t row_size);
