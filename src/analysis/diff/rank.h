/* Turns sums into the rows of a difference, and ranks them. */
#pragma once

#include "analysis/diff/tally.h"

/* An array of struct diff_row, for the caller to free. Its texts are kept in the ledger's. */
GArray *ledger_rank(const struct ledger *ledger);
