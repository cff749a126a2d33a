/* The few shapes that ttop's pictures are made of. */
#pragma once

#include "base/base.h"

#include <stdio.h>

/* Appends any bytes as text that is safe in XML and HTML, in ASCII. */
void markup_append(GString *out, const char *text);

/* `attributes` is trusted, and starts with a space unless it is empty. */
void svg_text(FILE *file, int x, int y, const char *attributes, const char *format, ...)
	G_GNUC_PRINTF(5, 6);
void svg_box(FILE *file, int x, int y, int width, int height, const char *colour);
