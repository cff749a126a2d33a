#include "record/kallsyms.h"

#include "base/error.h"

char *kallsyms_read(GError **error)
{
	g_autofree char *all = NULL;
	g_autoptr(GString) code = g_string_new(NULL);

	if (!g_file_get_contents("/proc/kallsyms", &all, NULL, error))
		return NULL;
	for (const char *line = all, *end; (end = strchr(line, '\n')); line = end + 1) {
		const char *space = memchr(line, ' ', (size_t)(end - line));

		/* Without the right to read kernel addresses, kallsyms shows them all as zero. */
		if (space && strchr("tTwW", space[1]) && line + strspn(line, "0") < space)
			g_string_append_len(code, line, end + 1 - line);
	}
	if (code->len)
		return g_string_free(g_steal_pointer(&code), FALSE);
	fail(error, ERROR_FAILED, "/proc/kallsyms hides its addresses from this user");
	return NULL;
}
