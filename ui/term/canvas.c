#include "ui/term/canvas.h"

#include "base/text.h"

struct canvas canvas_new(int width, int height)
{
	struct canvas canvas = { g_new(struct spot, (size_t)width * (size_t)height + 1), width,
				 height, width };

	canvas_clear(canvas);
	return canvas;
}

void canvas_free(struct canvas *canvas)
{
	g_free(canvas->spots);
	*canvas = (struct canvas){ 0 };
}

struct spot *canvas_spot(struct canvas canvas, int x, int y)
{
	if (x < 0 || y < 0 || x >= canvas.width || y >= canvas.height)
		return NULL;
	return canvas.spots + (size_t)y * (size_t)canvas.stride + (size_t)x;
}

void canvas_clear(struct canvas canvas)
{
	for (int y = 0; y < canvas.height; y++)
		for (int x = 0; x < canvas.width; x++)
			*canvas_spot(canvas, x, y) = (struct spot){ ' ', INK_PLAIN };
}

struct canvas canvas_part(struct canvas canvas, int x, int y, int width, int height)
{
	struct spot *corner = canvas_spot(canvas, x, y);

	if (!corner || width <= 0 || height <= 0)
		return (struct canvas){ 0 };
	return (struct canvas){ corner, MIN(width, canvas.width - x),
				MIN(height, canvas.height - y), canvas.stride };
}

struct canvas canvas_line(struct canvas canvas, int y)
{
	return canvas_part(canvas, 0, y, canvas.width, 1);
}

void canvas_put(struct canvas canvas, int x, int y, gunichar glyph, style_t style)
{
	struct spot *spot = canvas_spot(canvas, x, y);

	if (!spot)
		return;
	/*
	 * Overwriting half of a wide character blanks the other half. A spare spot follows the last
	 * line.
	 */
	if (spot->glyph == WIDE_TAIL)
		spot[-1].glyph = ' ';
	else if (text_char_width(spot->glyph) == 2)
		spot[1].glyph = ' ';
	*spot = (struct spot){ glyph, (uint16_t)style };
}

void canvas_fill(struct canvas canvas, gunichar glyph, style_t style)
{
	for (int y = 0; y < canvas.height; y++)
		for (int x = 0; x < canvas.width; x++)
			canvas_put(canvas, x, y, glyph, style);
}

void canvas_add_look(struct canvas canvas, style_t look)
{
	for (int y = 0; y < canvas.height; y++)
		for (int x = 0; x < canvas.width; x++)
			canvas_spot(canvas, x, y)->style |= (uint16_t)look;
}

static int put_safe(struct canvas canvas, int x, int y, const char *safe, style_t style)
{
	bool is_cut = x + text_width(safe) > canvas.width;

	for (; *safe; safe = g_utf8_next_char(safe)) {
		gunichar glyph = g_utf8_get_char(safe);
		int width = text_char_width(glyph);

		if (x + width > canvas.width - is_cut)
			break;
		if (width == 2)
			canvas_put(canvas, x + 1, y, ' ', style);
		if (width)
			canvas_put(canvas, x, y, glyph, style);
		if (width == 2 && canvas_spot(canvas, x, y))
			canvas_spot(canvas, x, y)[1].glyph = WIDE_TAIL;
		x += width;
	}
	if (is_cut)
		canvas_put(canvas, x++, y, u'…', style);
	return x;
}

int canvas_text(struct canvas canvas, int x, int y, const char *text, style_t style)
{
	g_autoptr(GString) safe = g_string_new(NULL);

	/* Escape only as much as could fit, since a field can be megabytes long. */
	text_append_safe(safe, text, strnlen(text, (size_t)canvas.width * 8 + 8));
	return put_safe(canvas, x, y, safe->str, style);
}

int canvas_printf(struct canvas canvas, int x, int y, style_t style, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	return canvas_text(canvas, x, y, text, style);
}

int canvas_measure(const char *text)
{
	g_autofree char *safe = text_safe(text);

	return text_width(safe);
}

int canvas_right(struct canvas canvas, int y, const char *text, style_t style)
{
	int x = MAX(canvas.width - canvas_measure(text), 0);

	canvas_text(canvas, x, y, text, style);
	return x;
}

gunichar glyph_in_ascii(gunichar glyph)
{
	static const gunichar unicode[] = U"▁▂▃▄▅▆▇█▒░─═╳·│┼├└▾▸▼▲…×↑↓◂µ╷┄≈◆▓╵▏▚╮╯╰╭»";
	static const char plain[] = "._ooO###+.-=X.|+|`v>v^~x^v<u|~%*K||I.'`,>";

	G_STATIC_ASSERT(G_N_ELEMENTS(unicode) == sizeof plain);
	for (size_t i = 0; glyph >= 0x80 && unicode[i]; i++)
		if (unicode[i] == glyph)
			return (gunichar)plain[i];
	return glyph < 0x80 && glyph != WIDE_TAIL ? glyph : '?';
}

char *canvas_to_text(struct canvas canvas, bool unicode)
{
	GString *text = g_string_new(NULL);

	for (int y = 0; y < canvas.height; y++) {
		for (int x = 0; x < canvas.width; x++) {
			gunichar glyph = canvas_spot(canvas, x, y)->glyph;

			if (!unicode || glyph != WIDE_TAIL)
				g_string_append_unichar(text,
							unicode ? glyph : glyph_in_ascii(glyph));
		}
		while (text->len && text->str[text->len - 1] == ' ')
			g_string_truncate(text, text->len - 1);
		g_string_append_c(text, '\n');
	}
	return g_string_free(text, FALSE);
}
