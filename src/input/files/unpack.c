#include "input/files/unpack.h"

#include "base/error.h"

#define MAX_NESTING 4

bool unpacking_spend(struct unpacking *job, int64_t bytes, GError **error)
{
	job->bytes += bytes;
	progress_beat(job->options->progress);
	return job->bytes <= job->options->files.unpack_limit ||
	       fail(error, ERROR_LIMIT,
		    "%s: unpacks to more than %" PRId64 " MiB; --unpack-limit raises the limit",
		    job->path, job->options->files.unpack_limit >> 20);
}

bool unpacked_write(struct unpacked *out, const void *data, size_t len)
{
	if (!out->file && !out->has_failed) {
		g_autofree char *path =
			g_strdup_printf("%s/trace-%d", out->job->folder, ++out->files);

		out->file = fopen(path, "we");
	}
	out->has_failed = out->has_failed || !unpacking_spend(out->job, (int64_t)len, out->error) ||
			  !((out->file && fwrite(data, 1, len, out->file) == len) ||
			    fail_errno(out->error, out->job->path));
	return !out->has_failed;
}

bool unpacked_close(struct unpacked *out)
{
	if (out->file && fclose(g_steal_pointer(&out->file)) != 0)
		out->has_failed = !fail_errno(out->error, out->job->path);
	return !out->has_failed;
}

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
