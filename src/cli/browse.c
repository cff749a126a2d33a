#include "base/error.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/prose.h"
#include "index/follower.h"
#include "record/watch/catches.h"
#include "ui/browser.h"

#include <sys/stat.h>
#include <unistd.h>

#define AWAIT_US 250000

static bool poll_indexer(void *data, struct feed_status *status, GError **error)
{
	const struct session *session = data;
	struct child *child = session->child;
	enum child_state state = child_poll(child, error);

	*status =
		(struct feed_status){ state == CHILD_DONE, child_commits(child),
				      child_permille(child), child_until(child), .window_fd = -1 };
	if (session->preview) {
		status->window = preview_poll(session->preview);
		status->window_fd = preview_fd(session->preview);
		status->takes_request = preview_is_idle(session->preview);
	}
	return state != CHILD_FAILED;
}

static void ask_for_window(void *data, int64_t at)
{
	preview_ask(((struct session *)data)->preview, at);
}

static const char *publish(void *data, GError **error)
{
	struct session *session = data;

	return session_publish(session, error) ? session->path : NULL;
}

struct browser_options browser_options_of(const struct invocation *call, char **name)
{
	g_autofree char *path =
		g_canonicalize_filename(call->operands[0] ? call->operands[0] : "", NULL);
	g_autofree char *shown = call->pipes ? aliases_apply(call->pipes, path) : NULL;

	*name = g_path_get_basename(shown ? shown : path);
	return (struct browser_options){ *name,           call->from,    call->to,
					 call->tid,       call->host,    call->views != NULL,
					 call->arguments, !call->follow, call->follow,
					 call->baseline,  call->pid,     call->comm,
					 call->sources };
}

static bool print_report(const struct invocation *call, struct workspace *space, GError **error)
{
	if (call->baseline)
		return print_diff(call, space, error);
	if (call->format == FORMAT_TEXT) {
		print_overview(space);
		putchar('\n');
	}
	return print_info(call, space, error);
}

static bool may_gain_events(const char *source, bool has_shown)
{
	struct stat status;

	if (stat(source, &status) != 0)
		return has_shown;
	return S_ISDIR(status.st_mode) ? access(source, R_OK | X_OK) == 0
				       : S_ISREG(status.st_mode) && !status.st_size;
}

/*
 * Waits for the first events, since a session that has just started has written none. A log that
 * has just been rotated is missing or empty.
 */
static void await_events(const char *const *sources, bool has_shown)
{
	for (const char *const *source = sources; *source; source++)
		if (!may_gain_events(*source, has_shown))
			return;
	if (!follower_sees_events(sources))
		complain("waiting for events in %s", sources[0]);
	while (!follower_sees_events(sources) && !signals_stop_requested())
		g_usleep(AWAIT_US);
}

static bool run(const struct invocation *call, GError **error)
{
	bool has_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);

	if (call->operands[0] && !call->operands[1] && is_watch_folder(call->operands[0]))
		return print_catches(call, call->operands[0]);
	if (call->follow && call->baseline)
		return fail(error, ERROR_USAGE,
			    "--before needs a finished trace, and so excludes --follow");
	if (call->follow && !has_terminal)
		return fail(error, ERROR_USAGE, "--follow needs a terminal");
	if (!has_terminal)
		return with_workspace(call, call->operands, print_report, error);

	g_autofree char *name = NULL;
	struct browser_options options = browser_options_of(call, &name);

	for (bool rebuild = call->follow;; rebuild = true) {
		if (call->follow)
			await_events(call->operands, options.may_resume);

		struct session *session = start_session(call, call->operands, true, rebuild, error);

		if (!session)
			return false;

		struct feed feed = { session->child ? child_fd(session->child) : -1, poll_indexer,
				     publish, ask_for_window, session };

		options.is_followed = call->follow && session->child && !session->older_store;

		bool good = browse(session->path, session->child ? &feed : NULL, &options, error);
		bool is_stale = !good && (error_is(*error, ERROR_OUTDATED) ||
					  (session->was_reused && error_is(*error, ERROR_CORRUPT)));

		session_free(session);
		if (!is_stale)
			return good;
		g_clear_error(error);
		options.may_resume = true;
	}
}

const struct command command_browse = {
	"", "SOURCE...", "browse; with no terminal, print the overview",
	TAKES_RANGE | TAKES_PROVISIONAL | TAKES_FOLLOW | TAKES_BEFORE, run
};
