/* The parts of an overview that are drawn with characters. */
#pragma once

#include "report/overview.h"

/* A bar for a share from 0 to 1. Any share above 0 shows, and none is a full block. */
gunichar bar_glyph(double share);

/* Lines of 80 columns: an axis, and each trend with its peak. The caller frees it. */
char *trends_text(const struct overview *overview, bool unicode);

/* The titles and then the rows of these two tables, as texts. `limit` counts rows. */
#define PROGRAM_COLUMNS (2 + PROGRAM_TIMES)
GPtrArray *program_cells(const struct overview *overview, guint limit);
#define SPAN_COLUMNS 6
GPtrArray *span_cells(const struct overview *overview, struct store *store);
