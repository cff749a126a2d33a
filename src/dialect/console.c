#include "dialect/console.h"

const char *level_of_priority(int64_t priority)
{
	static const char *const levels[] = { "emerg",   "alert",  "crit", "err",
					      "warning", "notice", "info", "debug" };

	return levels[priority & 7];
}

const char *level_of_android(char letter)
{
	static const char letters[] = "  FEW IDV";
	const char *found = g_ascii_isupper(letter) ? strchr(letters, letter) : NULL;

	return found ? level_of_priority(MIN(found - letters, 7)) : "";
}

struct slice console_message(struct slice text, const char **level)
{
	size_t start = 0;

	if (text.len >= 3 && text.text[0] == '<' && text.text[1] >= '0' && text.text[1] <= '7' &&
	    text.text[2] == '>') {
		*level = level_of_priority(text.text[1] - '0');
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
