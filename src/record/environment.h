/* The variables that make the recorded command emit events. */
#pragma once

#include "record/profile.h"
#include "record/request.h"

/* "NAME=value" strings, for the caller to unref. The user's own preloads and paths are kept. */
GPtrArray *environment_for(const struct request *request, const struct profile *profile,
			   GError **error);
