/* The way to LTTng's session daemon, through the `lttng` command. */
#pragma once

#include "base/base.h"

struct lttng;

/*
 * Uses the daemon that runs, or starts one, which leaves the kernel alone unless `wants_kernel`.
 * If `is_dry`, nothing runs, now or later, and commands are printed.
 */
struct lttng *lttng_open(bool is_dry, bool wants_kernel, GError **error);

/* Stops a daemon that lttng_open started, unless someone else now has a session in it. */
void lttng_close(struct lttng *lttng);

/* Runs `lttng` with arguments that end with NULL. The user's current session never changes. */
bool lttng_run(const struct lttng *lttng, const char *const *arguments, GError **error);

/* The same with the arguments in place. The first that is NULL ends them. */
#define LTTNG(lttng, error, ...) lttng_run(lttng, (const char *[]){ __VA_ARGS__, NULL }, error)

/* What `lttng list --kernel` prints, for the caller to free. NULL if it fails, or in a dry run. */
char *lttng_list_kernel(const struct lttng *lttng);
