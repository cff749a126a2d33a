/* What a store holds, in words: the text of `ttop info`. */
#pragma once

#include "store/store.h"

/* Lines of safe text. The caller frees it. */
char *info_text(struct store *store);

/* One line for each thing that makes answers less than whole, without newlines. */
GPtrArray *info_warnings(struct store *store);

/*
 * The machine, the time, what was lost and what the tracer cost, with " · " between them. It is not
 * yet safe text. The caller frees it.
 */
char *info_line(struct store *store, int64_t from, int64_t to, int64_t tracer_time);
