#include "base/text.h"

#include <math.h>
#include <stdio.h>

#define BAD_CHAR ((gunichar)-1)

/* Decodes one character. A byte that starts none is BAD_CHAR, of length 1. */
static gunichar decode(const char *text, size_t left, size_t *len)
{
	gunichar c = (unsigned char)*text;

	*len = 1;
	if (c < 0x80)
		return c;
	c = g_utf8_get_char_validated(text, (gssize)left);
	if (!g_unichar_validate(c))
		return BAD_CHAR;
	*len = (size_t)(g_utf8_next_char(text) - text);
	return c;
}

static bool is_harmless(gunichar c)
{
	if (c < 0x80)
		return c >= ' ' && c != 0x7f;
	if (c == BAD_CHAR)
		return false;
	switch (g_unichar_type(c)) {
	case G_UNICODE_CONTROL:
	case G_UNICODE_FORMAT:
	case G_UNICODE_LINE_SEPARATOR:
	case G_UNICODE_PARAGRAPH_SEPARATOR:
		return false;
	default:
		return true;
	}
}

void text_append_safe(GString *out, const char *text, size_t len)
{
	for (size_t at = 0, size; at < len; at += size) {
		gunichar c = decode(text + at, len - at, &size);

		if (is_harmless(c))
			g_string_append_len(out, text + at, (gssize)size);
		else if (c == '\n' || c == '\t')
			g_string_append(out, c == '\n' ? "\\n" : "\\t");
		else if (size == 1)
			g_string_append_printf(out, "\\x%02x", (unsigned char)text[at]);
		else
			g_string_append_printf(out, "\\u%04x", c);
	}
}

char *text_safe(const char *text)
{
	GString *out = g_string_new(NULL);

	text_append_safe(out, text, strlen(text));
	return g_string_free(out, FALSE);
}

void text_append_json(GString *out, const char *text, size_t len)
{
	g_string_append_c(out, '"');
	for (size_t at = 0, size; at < len; at += size) {
		gunichar c = decode(text + at, len - at, &size);

		if (c == '"' || c == '\\')
			g_string_append_c(out, '\\');
		if (c == BAD_CHAR)
			g_string_append(out, "\\ufffd");
		else if (!is_harmless(c) && c <= 0xffff)
			g_string_append_printf(out, "\\u%04x", c);
		else if (size == 1)
			g_string_append_c(out, text[at]);
		else
			g_string_append_len(out, text + at, (gssize)size);
	}
	g_string_append_c(out, '"');
}

void text_append_real(GString *out, double value)
{
	char digits[G_ASCII_DTOSTR_BUF_SIZE];

	if (!isfinite(value)) {
		g_string_append(out, "null");
		return;
	}
	g_ascii_formatd(digits, sizeof digits, "%.15g", value);
	if (g_ascii_strtod(digits, NULL) != value)
		g_ascii_formatd(digits, sizeof digits, "%.17g", value);
	g_string_append(out, digits);
}

void text_append_int(GString *out, int64_t value)
{
	char digits[24];
	size_t at = sizeof digits;
	uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;

	do {
		digits[--at] = (char)('0' + rest % 10);
		rest /= 10;
	} while (rest);
	if (value < 0)
		digits[--at] = '-';
	g_string_append_len(out, digits + at, (gssize)(sizeof digits - at));
}

int text_char_width(gunichar c)
{
	if (c < 0x300)
		return 1;
	if (g_unichar_iszerowidth(c))
		return 0;
	return g_unichar_iswide(c) ? 2 : 1;
}

int text_width(const char *safe)
{
	int width = 0;

	for (; *safe >= ' ' && *safe <= '~'; safe++)
		width++;
	for (; *safe; safe = g_utf8_next_char(safe))
		width += text_char_width(g_utf8_get_char(safe));
	return width;
}

char *text_elide(const char *text, size_t kept, int width)
{
	g_autofree char *start = g_strndup(text, kept);
	g_autofree char *head = text_safe(start), *rest = text_safe(text + kept);
	const char *tail = rest;
	int excess = text_width(head) + text_width(rest) - width;

	if (excess <= 0)
		return g_strconcat(head, rest, NULL);
	for (excess++; *tail && excess > 0; tail = g_utf8_next_char(tail))
		excess -= text_char_width(g_utf8_get_char(tail));
	return g_strconcat(head, "…", tail, NULL);
}

/* Whether this space of `text` stands between a number and its unit. */
static bool is_before_unit(const char *text, const char *space)
{
	static const char *const units[] = {
		"ns", "µs", "us", "ms", "s", "B", "KiB", "MiB", "GiB"
	};

	for (size_t i = 0; space > text && g_ascii_isdigit(space[-1]) && i < G_N_ELEMENTS(units);
	     i++)
		if (g_str_has_prefix(space + 1, units[i]) &&
		    !g_ascii_isalnum(space[1 + strlen(units[i])]))
			return true;
	return false;
}

void text_wrap(GPtrArray *lines, const char *text, int width, int hang)
{
	g_autofree char *safe = text_safe(text);
	const char *at = safe;
	int indent = 0;

	do {
		const char *end = at, *space = NULL;

		for (int used = indent;
		     *end && (used += text_char_width(g_utf8_get_char(end))) <= width;
		     end = g_utf8_next_char(end))
			space = *end == ' ' && used > hang && !is_before_unit(safe, end) ? end
											 : space;
		end = *end && space ? space + 1 : end;
		end = end == at && *end ? g_utf8_next_char(end) : end;
		g_ptr_array_add(lines, g_strdup_printf("%*s%.*s", indent, "", (int)(end - at), at));
		at = end;
		indent = hang;
	} while (*at);
}

bool text_contains(const char *text, const char *part)
{
	return strcasestr(text, part) != NULL;
}

const char *text_plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *message = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *safe = text_safe(message);

	fprintf(stderr, "ttop: %s\n", safe);
}
