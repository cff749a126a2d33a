/* One recording of the kernel with ftrace. */
#pragma once

#include "record/profile.h"

/* How often ftrace_drain() wants to be called. */
#define DRAIN_PERIOD (100 * MILLISECOND)

struct ftrace;

/* Starts tracing, and says which events the kernel lacks. It borrows the request. */
struct ftrace *ftrace_start(const struct request *request, const struct profile *profile,
			    GError **error);

/* Removes all that was set up. */
void ftrace_close(struct ftrace *ftrace);

/* Moves events to the disk, unless this is a flight recorder. Fails when it must not go on. */
bool ftrace_drain(struct ftrace *ftrace, GError **error);

/* Writes FOLDER/trace.dat, with all that no earlier call has. A flight recorder then goes on. */
bool ftrace_save(struct ftrace *ftrace, const char *folder, GError **error);

/* The same for a flight recorder's last `window` ns, which later calls may have again. */
bool ftrace_save_window(struct ftrace *ftrace, const char *folder, int64_t window, GError **error);
