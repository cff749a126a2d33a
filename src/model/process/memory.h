/* Which process's memory has lately grown, as far as page faults and mappings tell. */
#pragma once

#include "model/cpus.h"

extern struct tracker memory_tracker;

/* The main thread of the process that accounts for most of the machine's growth, or NULL. */
struct thread *memory_top_grower(const struct machine *machine, int64_t ts);

/* The thread is reclaiming memory, for its cgroup or for the machine. */
void memory_note_reclaim(const struct thread *thread, int64_t ts);

/* Whether its process has done so in the last second. */
bool memory_is_short_for(const struct thread *thread, int64_t ts);
