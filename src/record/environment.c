#include "record/environment.h"

#include "base/error.h"
#include "record/assets.h"

/*
 * Without these, a forked child's events carry its parent's ids, a program that closes every
 * descriptor closes LTTng's too, and code loaded with dlopen has no names.
 */
#define HELPERS "liblttng-ust-fork.so.1:liblttng-ust-fd.so.1:liblttng-ust-dl.so.1"

static void prepend(GPtrArray *settings, const char *name, const char *value)
{
	const char *old = g_getenv(name);

	g_ptr_array_add(settings,
			g_strconcat(name, "=", value, old && *old ? ":" : NULL, old, NULL));
}

/* `library`, which may be NULL, goes first, so that its fork wrapper sees the program as caller. */
static void add_preloads(GPtrArray *settings, const char *library, const GPtrArray *others)
{
	g_autoptr(GString) list = g_string_new(NULL);

	if (library)
		g_string_append_printf(list, "%s:", library);
	for (guint i = 0; i < others->len; i++)
		g_string_append_printf(list, "%s:", (char *)others->pdata[i]);
	g_string_append(list, HELPERS);
	prepend(settings, "LD_PRELOAD", list->str);
}

GPtrArray *environment_for(const struct request *request, const struct profile *profile,
			   GError **error)
{
	g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
	bool needs_library = request->wants_stacks || request->wants_python;
	g_autofree char *library = NULL;

	if (!request->command[0] || (!needs_library && !profile->preloads->len))
		return g_steal_pointer(&settings);
	if (needs_library && !(library = assets_library(error)))
		return NULL;
	if (request->wants_stacks && strpbrk(library, " :")) {
		fail(error, ERROR_FAILED, "%s: LD_PRELOAD cannot hold a space or a colon", library);
		return NULL;
	}
	add_preloads(settings, request->wants_stacks ? library : NULL, profile->preloads);
	if (request->threshold != NONE)
		g_ptr_array_add(settings,
				g_strdup_printf("TTOP_THRESHOLD_NS=%" PRId64, request->threshold));
	if (request->wants_python) {
		g_autofree char *hook = assets_data("python");

		prepend(settings, "PYTHONPATH", hook);
		g_ptr_array_add(settings, g_strconcat("TTOP_PRELOAD=", library, NULL));
	}
	return g_steal_pointer(&settings);
}
