/* Turns what was printed of any event back into fields, and adds them to the unfinished event. */
#pragma once

#include "input/files/recording.h"

/* "pid=3 comm=sh", or "dev 8,1 ino 12". Text that does not start with a key= is also kept whole. */
void ftrace_add_pairs(struct recording *recording, const char *text);

/* "fd: 3, count: 0x10", in which every number is hexadecimal. */
void ftrace_add_arguments(struct recording *recording, const char *text);
