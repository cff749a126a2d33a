#include "report/svg.h"

#include "base/text.h"

void markup_append(GString *out, const char *text)
{
	g_autofree char *safe = text_safe(text);

	for (const char *at = safe; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (c < 0x80 && !strchr("<>&\"'", (int)c))
			g_string_append_c(out, (char)c);
		else
			g_string_append_printf(out, "&#%u;",
					       c == 0xfffe || c == 0xffff ? 0xfffd : c);
	}
}

void svg_text(FILE *file, int x, int y, const char *attributes, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);

	g_autoptr(GString) escaped = g_string_new(NULL);

	markup_append(escaped, text);
	fprintf(file, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, escaped->str);
}

void svg_box(FILE *file, int x, int y, int width, int height, const char *colour)
{
	if (width > 0 && height > 0)
		fprintf(file, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n",
			x, y, width, height, colour);
}
