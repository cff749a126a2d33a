/* The options that `ttop record` and `ttop watch` share. */
#pragma once

#include "cli/cli.h"
#include "record/request.h"

/* Leaves *ns as it is if `text` is NULL. */
bool read_duration(const char *option, const char *text, int64_t *ns, GError **error);

/* Fills in a request but for its folder. Its max_size stays unless the option is given. */
bool read_tracer_options(const struct invocation *call, struct request *request, GError **error);
