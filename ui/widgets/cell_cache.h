/* The cells of the lanes in view. Old cells stay on show until their replacements have come. */
#pragma once

#include "ui/core/ui_state.h"

struct cell_cache;

struct cell_cache *cell_cache_new(void);
void cell_cache_free(struct cell_cache *cache);

/* For each frame: begin, then ask for every row in view, then end, which starts the query. */
void cell_cache_begin(struct cell_cache *cache, struct ui_state *ui, struct grid grid);

/* NULL if the row is up to date. Else the caller appends the ids of the lanes that it sums. */
GArray *cell_cache_ask(struct cell_cache *cache, uint64_t key);
void cell_cache_end(struct cell_cache *cache, struct ui_state *ui);

/* NULL if there are none yet. */
const struct cell *cell_cache_get(const struct cell_cache *cache, uint64_t key, int *count);
