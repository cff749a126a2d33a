/* Keeps a trace to its own stretch of time when logs or other recordings reach beyond it. */
#pragma once

#include "input/stream.h"

static inline bool source_is_log(const struct source *source)
{
	return source->is_placed && !source->is_kernel;
}

/* perf's packets do not say when recording stopped, so its last event has to. */
void extent_end_conversions(struct intake *intake);
