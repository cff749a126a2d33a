/* What stands out in a trace, ranked. */
#pragma once

#include "analysis/findings/finding.h"

/* An array of struct finding, for the scan's range, threads and host. */
GArray *findings_of(struct store *store, const struct scan *scan);
