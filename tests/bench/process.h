/* Runs a program, and measures its wall time and memory. */
#pragma once

#include "base/base.h"

#include <sys/types.h>

struct usage {
	int64_t wall, cpu; /* ns; the CPU time is user and system, with its children's */
	int64_t peak; /* resident bytes of the process or of a child of it, whichever had most */
};

/* Says why and exits. */
G_NORETURN void die(const char *format, ...) G_GNUC_PRINTF(1, 2);

int64_t clock_now(void);

/* Waits for a child and returns its peak memory. It dies unless the child succeeded. */
int64_t process_reap(pid_t pid, const char *name);

/* Dies, showing what the program printed, unless it succeeds. `output` may be NULL. */
struct usage process_run(const char *const *argv, char **output);
