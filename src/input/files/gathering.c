#include "input/files/gathering.h"

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"

void leave_out(struct gathering *g, const GError *cause)
{
	sources_warn(g->intake->sources, "left out %s", cause->message);
	fail(g->failure, ERROR_FAILED, "%s", cause->message);
}

void tell_unread(const struct gathering *g, const char *path, const char *unit, int64_t unread,
		 int64_t shortened)
{
	if (unread)
		sources_warn(g->intake->sources, "%s: %" PRId64 " %s%s could not be read", path,
			     unread, unit, text_plural(unread));
	if (shortened)
		sources_warn(g->intake->sources,
			     "%s: %" PRId64 " long line%s had to be cut at %d MiB", path, shortened,
			     text_plural(shortened), LONGEST_LINE >> 20);
}

void tell_zone(const struct gathering *g, const char *path)
{
	if (!g->options->files.timezone)
		sources_warn(g->intake->sources,
			     "%s: its times have no zone; assuming %s, %s; --timezone sets it",
			     path, g_time_zone_get_identifier(g->zone), g->zone_origin);
}

void tell_boot_time(struct gathering *g, const char *path)
{
	if (g->boot_origin && !g->has_told_of_boot)
		sources_warn(
			g->intake->sources,
			"%s: its times count from boot; assuming a boot at %s; --boot-time sets it",
			path, g->boot_origin);
	g->has_told_of_boot = true;
}

static size_t shared_folders(const char *a, const char *b)
{
	size_t count = 0;

	for (; *a && *a == *b; a++, b++)
		count += *a == '/';
	return count;
}

/* One file may have the domain where another has not. */
static bool is_same_host(const char *a, const char *b)
{
	size_t len = MIN(strlen(a), strlen(b));

	return g_ascii_strncasecmp(a, b, len) == 0 && (!a[len] || a[len] == '.') &&
	       (!b[len] || b[len] == '.');
}

const struct landmark *neighbour(const struct gathering *g, const char *path, const char *hostname)
{
	g_autofree char *shown = aliases_apply(g->intake->sources->aliases, path);
	const struct landmark *best = NULL;
	size_t best_score = 0;

	for (guint i = 0; i < g->landmarks->len; i++) {
		const struct landmark *landmark = g->landmarks->pdata[i];
		bool are_named = hostname && landmark->hostname;

		if (are_named && !is_same_host(hostname, landmark->hostname))
			continue;

		g_autofree char *other = aliases_apply(g->intake->sources->aliases, landmark->path);
		size_t score = (are_named ? 1U << 20 : 0) + 8 * shared_folders(shown, other) +
			       (landmark->clock_offset ? 4U : 0) +
			       (landmark->printks->len ? 2U : 0) + landmark->is_kernel;

		if (!best || score > best_score) {
			best = landmark;
			best_score = score;
		}
	}
	return best;
}
