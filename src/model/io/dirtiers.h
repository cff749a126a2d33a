/* Who has lately written most to files. The kernel's own threads write that to disk later. */
#pragma once

#include "model/cpus.h"

/* It comes after syscall_tracker, and before file_changes_tracker. */
extern struct tracker dirtiers_tracker;

/* The thread that has dirtied at least half of the machine's pages, and many; or 0. */
uint32_t dirtiers_top(const struct machine *machine, int64_t ts);

/* That thread's name, as a string. */
uint32_t dirtiers_top_name(const struct machine *machine);
