#include "dialect/console.h"

struct slice console_message(struct slice text, const char **level)
{
	static const char *const levels[] = { "emerg",   "alert",  "crit", "err",
					      "warning", "notice", "info", "debug" };
	size_t start = 0;

	if (text.len >= 3 && text.text[0] == '<' && text.text[1] >= '0' && text.text[1] <= '7' &&
	    text.text[2] == '>') {
		*level = levels[text.text[1] - '0'];
		start = 3;
	}
	size_t end = start + 1;

	while (end < text.len &&
	       (g_ascii_isdigit(text.text[end]) || text.text[end] == ' ' || text.text[end] == '.'))
		end++;
	if (end + 1 < text.len && end > start + 8 && text.text[start] == '[' &&
	    text.text[end] == ']')
		start = end + 2;
	while (text.len > start && text.text[text.len - 1] == '\n')
		text.len--;
	return (struct slice){ text.text + start, text.len - start };
}
