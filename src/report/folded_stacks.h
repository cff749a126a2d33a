/* A flame graph as folded stacks, the text that other flame graph tools read. */
#pragma once

#include "analysis/flame.h"

#include <stdio.h>

/* One line for each stack: "program;outer;inner NANOSECONDS". */
void flame_write_folded(FILE *file, struct store *store, const GArray *nodes,
			enum flame_weight weight);
