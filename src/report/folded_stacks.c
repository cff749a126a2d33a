#include "report/folded_stacks.h"

#include "base/text.h"

void flame_write_folded(FILE *file, struct store *store, const GArray *nodes,
			enum flame_weight weight)
{
	const struct flame_node *all = (const void *)nodes->data;
	g_autoptr(GString) line = g_string_new(NULL);

	for (guint i = 1; i < nodes->len; i++) {
		if (!all[i].self[weight])
			continue;
		g_string_truncate(line, 0);
		for (guint at = i; at; at = all[at].parent) {
			g_autofree char *name =
				text_safe(store_string_or(store, all[at].name, "unknown"));

			g_string_prepend(g_string_prepend(line, line->len ? ";" : ""),
					 g_strdelimit(name, ";", ':'));
		}
		fprintf(file, "%s %" PRId64 "\n", line->str, all[i].self[weight]);
	}
}
