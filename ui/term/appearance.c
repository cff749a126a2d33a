#include "ui/term/appearance.h"

enum {
	BLACK,
	RED,
	GREEN,
	YELLOW,
	BLUE,
	MAGENTA,
	CYAN
};

struct appearance appearance;

const char *const palette_names[] = { "default", "colour-blind", NULL };
const char *const background_names[] = { "auto", "dark", "light", NULL };
const char *const glyph_set_names[] = { "auto", "unicode", "console", "ascii", NULL };
const char *const mouse_use_names[] = { "yes", "no", NULL };
const char *const ink_names[NAMED_INKS + 1] = { "text",  "dim",    "accent", "warning",
						"user",  "kernel", "irq",    "ready",
						"sleep", "disk",   "timer",  "network" };

/*
 * The first of each pair reads on both black and white, and the second is for terminals with eight
 * colours. The colour-blind ones are near Okabe and Ito's, and never set red against green.
 */
static const struct {
	short rich, basic;
} palettes[INKS][2] = {
	[INK_PLAIN] = { { -1, -1 }, { -1, -1 } },
	[INK_DIM] = { { 244, -1 }, { 244, -1 } },
	[INK_ACCENT] = { { 38, CYAN }, { 38, CYAN } },
	[INK_WARNING] = { { 196, RED }, { 202, RED } },
	[INK_USER] = { { 34, GREEN }, { 74, CYAN } },
	[INK_KERNEL] = { { 33, BLUE }, { 26, BLUE } },
	[INK_IRQ] = { { 170, MAGENTA }, { 175, -1 } },
	[INK_READY] = { { 172, YELLOW }, { 178, YELLOW } },
	[INK_SLEEP] = { { 242, -1 }, { 242, -1 } },
	[INK_DISK] = { { 167, RED }, { 166, RED } },
	[INK_TIMER] = { { 37, CYAN }, { 36, -1 } },
	[INK_NETWORK] = { { 99, MAGENTA }, { 132, MAGENTA } },
	{ { 35, GREEN }, { 74, CYAN } },
	{ { 32, BLUE }, { 172, YELLOW } },
	{ { 133, MAGENTA }, { 26, BLUE } },
	{ { 136, YELLOW }, { 175, MAGENTA } },
	{ { 37, CYAN }, { 36, CYAN } },
	{ { 168, RED }, { 166, RED } },
	{ { 64, GREEN }, { 104, BLUE } },
	{ { 99, BLUE }, { 142, YELLOW } },
	{ { 166, YELLOW }, { 67, CYAN } },
	{ { 67, CYAN }, { 132, MAGENTA } },
};

bool appearance_is_light(void)
{
	const char *colours = g_getenv("COLORFGBG");

	if (appearance.background != BACKGROUND_AUTO)
		return appearance.background == BACKGROUND_LIGHT;
	return colours && (g_str_has_suffix(colours, ";15") || g_str_has_suffix(colours, ";7"));
}

int colour_as_rgb(short index)
{
	static const int levels[] = { 0, 95, 135, 175, 215, 255 };

	if (index >= 232)
		return (8 + 10 * (index - 232)) * 0x010101;
	return levels[(index - 16) / 36] << 16 | levels[(index - 16) / 6 % 6] << 8 |
	       levels[(index - 16) % 6];
}

/*
 * The nearest of the eight basic colours: keep the channels that are nearly as strong as the
 * strongest. A grey becomes the terminal's default.
 */
static short nearest_basic(short index)
{
	if (index < 16)
		return (short)(index < 0 ? -1 : index % 8);

	int rgb = colour_as_rgb(index), red = rgb >> 16, green = rgb >> 8 & 0xff, blue = rgb & 0xff;
	int least = MAX(red, MAX(green, blue)) * 2 / 3;
	int basic = (red >= least ? RED : 0) | (green >= least ? GREEN : 0) |
		    (blue >= least ? BLUE : 0);

	return (short)(basic > CYAN ? -1 : basic);
}

short appearance_colour(enum ink ink, bool is_rich)
{
	if (!appearance.has_colour[ink] && is_rich)
		return palettes[ink][appearance.palette].rich;
	if (!appearance.has_colour[ink])
		return palettes[ink][appearance.palette].basic;
	if (is_rich)
		return appearance.colours[ink];
	return nearest_basic(appearance.colours[ink]);
}

enum glyph_set appearance_glyphs(void)
{
	const char *name = g_getenv("TERM");

	if (!g_get_charset(NULL))
		return GLYPHS_ASCII;
	if (appearance.glyphs != GLYPHS_AUTO)
		return appearance.glyphs;
	if (name && g_str_has_prefix(name, "vt") && g_ascii_isdigit(name[2]))
		return GLYPHS_ASCII;
	return name && strstr(name, "linux") ? GLYPHS_CONSOLE : GLYPHS_UNICODE;
}

/* The Linux console's fonts hold little more than code page 437. */
static gunichar glyph_on_console(gunichar glyph)
{
	static const gunichar lacking[] = U"▁▂▃▄▅▆▇╳▾▸◂…╷╵┄◆×▏▚╮╯╰╭";
	static const gunichar instead[] = U"__■■■██X▼><~││·♦x│░┐┘└┌";

	G_STATIC_ASSERT(sizeof lacking == sizeof instead);
	for (size_t i = 0; glyph >= 0x80 && lacking[i]; i++)
		if (lacking[i] == glyph)
			return instead[i];
	return glyph;
}

gunichar glyph_in(enum glyph_set set, gunichar glyph)
{
	if (set == GLYPHS_ASCII)
		return glyph_in_ascii(glyph);
	return set == GLYPHS_CONSOLE ? glyph_on_console(glyph) : glyph;
}
