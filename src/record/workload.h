/* The command that is being recorded. `settings` are "NAME=value" strings for its environment. */
#pragma once

#include "record/held_signals.h"

/* Fails if there is no such program. */
bool workload_check(const char *const *command, GError **error);

void workload_print(const char *const *command, const GPtrArray *settings);

/* Starts it with ttop's descriptors, and the signal mask from before they were held. */
bool workload_start(const char *const *command, const GPtrArray *settings,
		    const struct held_signals *signals, pid_t *pid, GError **error);

/* Whether it has ended. If it failed, *failure says how. */
bool workload_reap(const char *name, pid_t pid, GError **failure);

/* Passes on the signal that stopped the recording, and gives the command some seconds to end. */
void workload_stop(const char *name, pid_t pid, struct held_signals *signals, int number);
