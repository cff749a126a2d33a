/* One finding for each root: drops those that another explains, and ranks the rest. */
#pragma once

#include "analysis/findings/search.h"

void findings_rank(struct search *search);
