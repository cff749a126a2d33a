/* What users may choose of how the terminal looks and acts. Set it before terminal_open(). */
#pragma once

#include "ui/term/canvas.h"

enum palette {
	PALETTE_DEFAULT,
	PALETTE_COLOUR_BLIND
};
enum background {
	BACKGROUND_AUTO,
	BACKGROUND_DARK,
	BACKGROUND_LIGHT
};
enum glyph_set {
	GLYPHS_AUTO,
	GLYPHS_UNICODE,
	GLYPHS_CONSOLE,
	GLYPHS_ASCII
};
enum mouse_use {
	MOUSE_YES,
	MOUSE_NO
};

struct appearance {
	unsigned palette, background, glyphs, mouse; /* each one of its enum */
	bool has_colour[INKS];
	short colours[INKS]; /* of xterm's 256, or -1 for the terminal's own */
};

extern struct appearance appearance;

/* Each ends with NULL. */
extern const char *const palette_names[],
	*const background_names[], *const glyph_set_names[], *const mouse_use_names[],
								     *const ink_names[];

bool appearance_is_light(void);

/* One of xterm's 256 colours if `is_rich`, else of the first eight; or -1. */
short appearance_colour(enum ink ink, bool is_rich);

/* The colour as 0xRRGGBB. `index` is at least 16. */
int colour_as_rgb(short index);

/* Never GLYPHS_AUTO: that goes by the locale and by TERM. */
enum glyph_set appearance_glyphs(void);

/* What stands for a glyph where only `set` can be shown. */
gunichar glyph_in(enum glyph_set set, gunichar glyph);
