/* Decides which traces come from the same machine, and puts them on one clock. */
#pragma once

#include "input/stream.h"

/* Gives every source its host. Hosts are numbered in order of name, and no two share one. */
void hosts_assign(struct intake *intake);

/* Gives each host, and its streams, its clock. `clocks` may be NULL. */
void hosts_correct(struct intake *intake, const struct host_clock *clocks, size_t count);
