/*
 * What LTTng's state dump gives, from /proc: threads, cgroups, descriptors, sockets and mappings.
 */
#pragma once

#include "record/ftrace/dump_events.h"

/*
 * Unless `since` is NONE, the threads that are older than it are also described at that time, for a
 * trace that begins there. This can hang on a process whose memory is locked, so run it in a child.
 */
void state_dump(struct dump_writer *writer, int64_t since);
