/* A cleaned copy of a trace folder, made of links: one bad file makes the library refuse all. */
#pragma once

#include "input/ctf/trace.h"

/*
 * Makes the view inside the intake's scratch folder, and returns its path for the caller to free.
 */
char *view_create(const struct trace_part *part, struct intake *intake, GError **error);
