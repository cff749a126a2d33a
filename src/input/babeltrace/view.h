/*
 * A view is a folder of links to a trace's usable files. libbabeltrace2 reads that in place of the
 * trace, because one bad file would make it refuse the whole trace.
 */
#pragma once

#include "input/ctf/trace.h"

/*
 * Makes the view inside the intake's scratch folder, and returns its path for the caller to free.
 */
char *view_create(const struct trace_part *part, struct intake *intake, GError **error);
