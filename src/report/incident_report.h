/* What `ttop report` writes: the overview, and each finding with its proof, to hand on. */
#pragma once

#include "query/table.h"
#include "report/document.h"

/* HTML if the name ends in .html or .htm, else Markdown. */
enum document_format report_format_for(const char *path);

/* `sources` is what follows a command to open the same trace, quoted for a shell. */
void write_report(struct document doc, struct store *store, const struct scan *scan,
		  const char *sources);
