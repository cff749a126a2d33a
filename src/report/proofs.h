/* The proof of a finding: when it began, and its worst few instances in words. */
#pragma once

#include "analysis/findings/finding.h"
#include "report/explanation.h"

/* An array of struct explanation_line. Their texts have no full stop. */
GArray *finding_proofs(struct store *store, const struct finding *finding);
