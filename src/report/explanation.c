#include "report/explanation.h"

static void clear(void *line)
{
	g_free(((struct explanation_line *)line)->text);
}

GArray *explanation_new(void)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct explanation_line));

	g_array_set_clear_func(lines, clear);
	return lines;
}

void explanation_add(GArray *lines, struct explanation_line line, GString *text)
{
	line.text = g_string_free(text, FALSE);
	g_array_append_val(lines, line);
}
