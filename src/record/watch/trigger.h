/* A sign of trouble that `ttop watch` looks for. WATCHING in the manual gives their syntax. */
#pragma once

#include "base/base.h"

struct trigger_kind {
	const char *name;
	const char *argument; /* how to write it, or NULL if it takes none */
	/* Returns its state, or NULL on failure. */
	void *(*start)(const char *name, const char *argument, GError **error);
	/* What has happened since the last call, for the caller to free, or NULL. */
	char *(*poll)(void *state, int64_t now);
	void (*stop)(void *state);
	bool is_level; /* it keeps firing for as long as the trouble lasts */
};

extern const struct trigger_kind trigger_cpu, trigger_memory, trigger_io, trigger_oom,
	trigger_crash, trigger_latency, trigger_event, trigger_hung, trigger_kmsg, trigger_log,
	trigger_fails, trigger_slow;
