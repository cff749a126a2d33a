#include "input/files/unpack.h"

#include "base/error.h"

#define MAX_NESTING 4

static GPtrArray *take_packed(struct discovery *discovery)
{
	GPtrArray *packed = g_ptr_array_new_with_free_func(found_file_free);

	for (guint i = 0; i < discovery->files->len;)
		if (((const struct found_file *)discovery->files->pdata[i])->format->unpack)
			g_ptr_array_add(packed, g_ptr_array_steal_index(discovery->files, i));
		else
			i++;
	return packed;
}

static bool unpack_one(struct unpacking *job, const struct found_file *file, GError **error)
{
	struct discovery *discovery = job->discovery;
	g_autofree char *made =
		g_strdup_printf("%s/%u.unpacked", job->options->scratch, discovery->aliases->len);
	g_autofree char *folder =
		g_mkdir_with_parents(made, 0700) == 0 ? realpath(made, NULL) : NULL;

	if (!folder)
		return fail_errno(error, made);
	job->path = file->path;
	job->folder = folder;
	aliases_add(discovery->aliases, folder, file->path);
	bool good = file->format->unpack(job, error);

	/* A damaged archive still gives the members before the damage. */
	discovery_extend(discovery, folder);
	job->folder = NULL;
	return good;
}

bool unpack_all(struct discovery *discovery, const struct input_options *options, GError **error)
{
	struct unpacking job = { .discovery = discovery, .options = options };
	g_autoptr(GError) first = NULL;

	for (int depth = 0; depth <= MAX_NESTING; depth++) {
		g_autoptr(GPtrArray) packed = take_packed(discovery);

		for (guint i = 0; i < packed->len; i++) {
			const struct found_file *file = packed->pdata[i];
			g_autoptr(GError) cause = NULL;

			if (depth == MAX_NESTING)
				fail(&cause, ERROR_FAILED, "%s: archives nest more than %d deep",
				     file->path, MAX_NESTING);
			else if (unpack_one(&job, file, &cause))
				continue;
			if (error_is(cause, ERROR_LIMIT))
				return fail(error, ERROR_LIMIT, "%s", cause->message);
			g_ptr_array_add(discovery->warnings, g_strdup(cause->message));
			fail(&first, ERROR_FAILED, "%s", cause->message);
		}
	}
	if (discovery->folders->len || discovery->files->len)
		return true;
	if (first)
		return fail(error, ERROR_FAILED, "%s", first->message);
	return fail(error, ERROR_FAILED, "%s: no trace found, and no log", discovery->subject);
}
