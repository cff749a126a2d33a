/* What `ttop export` writes, for the scan's range, threads and host. */
#pragma once

#include "query/table.h"

#include <stdio.h>

void write_boot_svg(FILE *file, struct store *store, const struct scan *scan);

/* Chrome's trace JSON, which Perfetto opens. */
void write_chrome_trace(FILE *file, struct store *store, const struct scan *scan);
