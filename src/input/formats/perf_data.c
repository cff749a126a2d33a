/* perf.data, which perf itself converts to CTF. */
#include "base/error.h"
#include "input/files/survey.h"
#include "input/files/unpack.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

static bool has_magic(const uint8_t *head, size_t len)
{
	return len >= 8 && (memcmp(head, "PERFILE2", 8) == 0 || memcmp(head, "2ELIFREP", 8) == 0);
}

static void die_with_parent(void *data G_GNUC_UNUSED)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool convert(const char *path, const char *folder, GError **error)
{
	const char *argv[] = { "perf", "data",     "convert", "--force", "-i",
			       path,   "--to-ctf", folder,    NULL };
	g_autofree char *complaint = NULL;
	int status = 0;
	bool has_run = g_spawn_sync(NULL, (char **)argv, NULL,
				    G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
				    die_with_parent, NULL, NULL, &complaint, &status, NULL);

	if (has_run && status == 0)
		return true;
	const char *cause = has_run ? g_strstrip(complaint) : "it is not installed";

	return fail(error, ERROR_FAILED,
		    "%s: perf cannot convert it here (%.*s); run 'perf data convert -i %s --to-ctf "
		    "DIR' where it can, and open DIR",
		    path, (int)strcspn(cause, "\n"), *cause ? cause : "it failed", path);
}

/* Whether this recording is loaded already. Conversions differ in UUID, so compare start times. */
static bool is_known(const struct unpacking *job, const char *folder)
{
	struct discovery *own = discover((const char *[]){ folder, NULL }, NULL);

	if (!own)
		return false;
	g_autoptr(GPtrArray) converted = survey(own->folders, job->options, false);
	g_autoptr(GPtrArray) others = survey(job->discovery->folders, job->options, false);

	discovery_free(own);
	for (guint i = 0; converted->len && i < others->len; i++)
		if (((const struct landmark *)others->pdata[i])->first ==
		    ((const struct landmark *)converted->pdata[0])->first)
			return true;
	return false;
}

static bool unpack(struct unpacking *job, GError **error)
{
	/*
	 * Convert into a hidden folder, which discovery skips, and rename it only if it is to be
	 * read.
	 */
	g_autofree char *hidden = g_build_filename(job->folder, ".ctf", NULL);
	g_autofree char *shown = g_build_filename(job->folder, "ctf", NULL);

	return convert(job->path, hidden, error) &&
	       (is_known(job, hidden) || rename(hidden, shown) == 0 ||
		fail_errno(error, job->path));
}

const struct file_format format_perf_data = { "perf.data", has_magic, .unpack = unpack };
