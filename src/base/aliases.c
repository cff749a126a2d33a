#include "base/aliases.h"

void aliases_add(GPtrArray *aliases, const char *folder, const char *shown)
{
	char *outermost = aliases_apply(aliases, shown);

	g_ptr_array_add(aliases, g_strdup(folder));
	g_ptr_array_add(aliases, outermost);
}

char *aliases_apply(const GPtrArray *aliases, const char *text)
{
	GString *out = g_string_new(text);

	for (guint i = 0; i < aliases->len; i += 2)
		g_string_replace(out, aliases->pdata[i], aliases->pdata[i + 1], 0);
	return g_string_free(out, FALSE);
}
