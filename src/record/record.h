/* Makes one recording, from the profile to the trace on disk. */
#pragma once

#include "record/request.h"

/*
 * Returns whether a trace was saved, or a dry run printed. If the recorded command failed,
 * *failure says how. Ctrl-C is a normal end. SIGTERM and SIGHUP save the trace too, and are raised
 * again once nothing is left to clean up. Call it before any other thread starts.
 */
bool record(const struct request *request, GError **failure, GError **error);
