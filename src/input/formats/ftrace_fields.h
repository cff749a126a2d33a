/* Turns what ftrace or trace-cmd printed of an event back into the kernel's fields. */
#pragma once

#include "input/files/recording.h"

/* Adds them to the unfinished event. False if an event of a known form is not in it. */
bool ftrace_add_fields(struct recording *recording, const char *event, const char *text);

/* "fd: 3, count: 0x10", in which every number is hexadecimal. */
void ftrace_add_arguments(struct recording *recording, const char *text);
