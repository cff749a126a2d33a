#include "record/ftrace/proc.h"

#include <stdlib.h>

#define FORMAT_PATH(path, format)                                                                  \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		(path) = g_strdup_vprintf(format, arguments);                                      \
		va_end(arguments);                                                                 \
	} while (0)

char *proc_read(const char *format, ...)
{
	g_autofree char *path = NULL;
	char *text;

	FORMAT_PATH(path, format);
	return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

char *proc_read_link(const char *format, ...)
{
	g_autofree char *path = NULL;

	FORMAT_PATH(path, format);

	char *target = g_file_read_link(path, NULL);

	return target ? target : g_strdup("");
}

GArray *proc_list(const char *format, ...)
{
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
	g_autofree char *path = NULL;

	FORMAT_PATH(path, format);

	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (g_ascii_isdigit(*name))
			g_array_append_vals(numbers, &(int){ (int)strtol(name, NULL, 10) }, 1);
	return numbers;
}

const char *proc_value(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	return found ? found + strlen(key) : "";
}
