/* The tracers of one recording: LTTng, ftrace, or ftrace for the kernel and LTTng for programs. */
#pragma once

#include "record/profile.h"

struct tracers;

/* It borrows the request. If only programs can be traced, it says why and goes on. */
struct tracers *tracers_start(const struct request *request, const struct profile *profile,
			      GError **error);

bool tracers_have_kernel(const struct tracers *tracers);

/* When tracers_poll() is next due, on the clock of monotonic_now(). */
int64_t tracers_deadline(const struct tracers *tracers);

/* Does their periodic work. If the recording must end, it says why and returns false. */
bool tracers_poll(struct tracers *tracers);

/* Saves what a flight recorder holds in the request's folder, and says how that went. */
void tracers_snapshot(struct tracers *tracers);

/* Saves the last `window` ns in `folder`. LTTng saves all that it holds. */
bool tracers_save_window(struct tracers *tracers, const char *folder, int64_t window,
			 GError **error);

/* Saves the trace, unless it is a watch's, and removes all that was set up even if that fails. */
bool tracers_finish(struct tracers *tracers, GError **error);
