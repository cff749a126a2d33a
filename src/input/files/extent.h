/* Keeps a trace to its own stretch of time when logs or other recordings reach beyond it. */
#pragma once

#include "input/stream.h"

static inline bool source_is_log(const struct source *source)
{
	return source->is_placed && !source->is_kernel;
}

/* Ends each trace converted by perf at its last event, since its packets record no stop time. */
void extent_end_conversions(struct intake *intake);
