/* The legend of the boot chart, shared by its view and its SVG. */
#pragma once

#include "analysis/boot.h"

extern const char *const activity_names[ACTIVITIES];
