#include "base/error.h"
#include "cli/cli.h"
#include "ui/browser.h"

#include "cli/prose.h"
#include <unistd.h>

static bool poll_indexer(void *data, struct feed_news *news, GError **error)
{
	struct child *child = ((struct session *)data)->child;
	enum child_state state = child_poll(child, error);

	*news = (struct feed_news){ state == CHILD_DONE, child_commits(child),
				    child_permille(child) };
	return state != CHILD_FAILED;
}

static const char *publish(void *data, GError **error)
{
	struct session *session = data;

	return session_publish(session, error) ? session->path : NULL;
}

struct opening opening_of(const struct invocation *call, char **name)
{
	g_autofree char *path =
		g_canonicalize_filename(call->operands[0] ? call->operands[0] : "", NULL);

	*name = g_path_get_basename(path);
	return (struct opening){ *name,
				 call->from,
				 call->to,
				 call->tid,
				 call->host,
				 call->views != NULL,
				 .baseline = call->baseline };
}

static bool print_report(const struct invocation *call, struct workspace *space, GError **error)
{
	if (call->baseline)
		return print_diff(call, space, error);
	if (!print_info(call, space, error))
		return false;
	return call->format != FORMAT_TEXT ||
	       (puts("\nFindings:") && print_findings(call, space, error));
}

static bool run(const struct invocation *call, GError **error)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return with_workspace(call, call->operands, print_report, error);
	g_autofree char *name = NULL;
	struct opening opening = opening_of(call, &name);

	for (bool rebuild = false;; rebuild = true) {
		struct session *session = start_session(call, call->operands, true, rebuild, error);

		if (!session)
			return false;
		struct feed feed = { session->child ? child_fd(session->child) : -1, poll_indexer,
				     publish, session };
		bool good = browse(session->path, session->child ? &feed : NULL, &opening, error);
		bool is_stale = !good && session->was_reused && error_is(*error, ERROR_CORRUPT);

		session_free(session);
		if (!is_stale)
			return good;
		g_clear_error(error);
	}
}

const struct command command_browse = { "", "SOURCE...",
					"browse; with no terminal, print info and findings",
					TAKES_RANGE | TAKES_BEFORE, run };
