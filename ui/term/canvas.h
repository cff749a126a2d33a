/* A screen in memory. Views paint on it, and it is then shown by ncurses or printed as text. */
#pragma once

#include "base/base.h"

/* The meaning of a colour. The palette decides how each looks. */
enum ink {
	INK_PLAIN,
	INK_DIM,
	INK_ACCENT,
	INK_WARNING,
	INK_USER,
	INK_KERNEL,
	INK_IRQ,
	INK_READY,
	INK_SLEEP,
	INK_DISK,
	INK_TIMER,
	INK_NETWORK,
	NAMED_INKS,
	INK_PROCESS = NAMED_INKS, /* the first of those that tell processes and spans apart */
	INKS = INK_PROCESS + 10,
};

enum {
	INK_MASK = 0x1f,
	LOOK_BOLD = 1 << 5,
	LOOK_REVERSE = 1 << 6,
	LOOK_UNDERLINE = 1 << 7,
	LOOK_SHADED = 1 << 8, /* within the selection */
};

/* An ink, with any of the looks. */
typedef unsigned style_t;

/* The same number always gives the same ink. */
static inline style_t ink_for(uint64_t number)
{
	return INK_PROCESS + (style_t)(number % (INKS - INK_PROCESS));
}

#define WIDE_TAIL ((gunichar)0) /* the second column of a wide character */

struct spot {
	gunichar glyph;
	uint16_t style;
};

/* A rectangle of a screen. Painting outside it does nothing. */
struct canvas {
	struct spot *spots;
	int width, height, stride;
};

struct canvas canvas_new(int width, int height);
void canvas_free(struct canvas *canvas);
void canvas_clear(struct canvas canvas);

/* The part of `canvas` that this rectangle covers. */
struct canvas canvas_part(struct canvas canvas, int x, int y, int width, int height);
struct canvas canvas_line(struct canvas canvas, int y);

/* NULL outside. */
struct spot *canvas_spot(struct canvas canvas, int x, int y);

/* `glyph` is one column wide. */
void canvas_put(struct canvas canvas, int x, int y, gunichar glyph, style_t style);
void canvas_fill(struct canvas canvas, gunichar glyph, style_t style);
void canvas_add_look(struct canvas canvas, style_t look);

/* Any bytes may be given: they are made safe, and cut with "…". Returns the column after them. */
int canvas_text(struct canvas canvas, int x, int y, const char *text, style_t style);
int canvas_printf(struct canvas canvas, int x, int y, style_t style, const char *format, ...)
	G_GNUC_PRINTF(5, 6);

/* Ends the text at the right edge. Returns the column where it starts. */
int canvas_right(struct canvas canvas, int y, const char *text, style_t style);

/* The columns that canvas_text() would take. */
int canvas_measure(const char *text);

/* What stands for a glyph where only ASCII can be shown. */
gunichar glyph_in_ascii(gunichar glyph);

/* The lines, without trailing spaces. The caller frees it. */
char *canvas_to_text(struct canvas canvas, bool unicode);
