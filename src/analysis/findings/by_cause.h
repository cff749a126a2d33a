/* Findings from the causes: the time that each one claims, summed by its root. */
#pragma once

#include "analysis/findings/search.h"

void find_by_cause(struct search *search);
