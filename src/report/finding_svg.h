/* The pictures of an HTML report. */
#pragma once

#include "report/overview.h"

#include <stdio.h>

void write_trends_svg(FILE *file, const struct overview *overview);

/* A timeline of the finding's threads and CPU around its worst instance, if it has any. */
void write_finding_svg(FILE *file, struct store *store, const struct finding *finding,
		       struct progress *progress);
