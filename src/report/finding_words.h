/* Findings in words. The text is as the trace had it. */
#pragma once

#include "analysis/findings/finding.h"

/* Appends what happened and why, as a sentence with no full stop. */
void finding_describe(GString *out, struct store *store, const struct finding *finding);

/* Appends what to check or change next. False if there is no advice. */
bool finding_advise(GString *out, struct store *store, const struct finding *finding);

/* What to say when there are no findings. The caller frees it. */
char *findings_none_text(const struct catalog *catalog);
