#include "base/error.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "causes/setup.h"
#include "cli/cli.h"
#include "query/safe_file.h"
#include "report/doctor.h"
#include "report/info.h"
#include "report/provisional.h"

#include <poll.h>
#include <stdio_ext.h>
#include <unistd.h>

#define POLL_MS 200

/* Set once a task has begun to print, after which it cannot be tried again. */
static bool has_printed(void)
{
	return __fpending(stdout) > 0 || __fwriting(stdout);
}

static void protect_inputs(const struct session *session)
{
	const struct discovery *found = session->discovery;

	save_protect(found ? session->older_store : session->path);
	if (!found)
		return;
	for (guint i = 0; i < found->files->len; i++)
		save_protect(((const struct found_file *)found->files->pdata[i])->path);
	for (guint i = 0; i < found->folders->len; i++)
		save_protect(((const struct trace_folder *)found->folders->pdata[i])->path);
	for (guint i = 0; i < found->listings->len; i++)
		save_protect(found->listings->pdata[i]);
	for (guint i = 0; i < found->sysroots->len; i++)
		save_protect_binaries(found->sysroots->pdata[i]);
}

struct session *start_session(const struct invocation *call, const char *const *sources, bool live,
			      bool rebuild, GError **error)
{
	bool has_range = call->from || call->to;
	struct window_order window = { has_range ? call->from : call->at,
				       has_range ? call->to : call->at, FOREVER };
	struct session_options options = { call->store,
					   causes_setup(),
					   call->reader,
					   live,
					   rebuild,
					   call->sysroot,
					   call->symbols,
					   .clocks = { call->offsets, call->vcpus },
					   .files = call->files,
					   .followed = call->follow ? sources : NULL,
					   .pipes = call->pipes,
					   .window = call->provisional && !live ? &window : NULL,
					   .wants_preview = live && !call->before };

	if (!sources[0]) {
		fail(error, ERROR_USAGE, "name a trace folder or a store");
		return NULL;
	}
	struct session *session = session_start(sources, &options, error);

	if (!session)
		return NULL;
	protect_inputs(session);
	if (session->warning)
		complain("%s", session->warning);
	return session;
}

static bool wait_for_index(struct session *session, GError **error)
{
	enum child_state state = CHILD_RUNNING;
	bool has_shown = false;

	while (state == CHILD_RUNNING && !signals_stop_requested()) {
		struct pollfd news = { child_fd(session->child), POLLIN, 0 };

		if (poll(&news, 1, POLL_MS) == 0 && isatty(STDERR_FILENO))
			has_shown = fprintf(stderr, "\rttop: indexing, %d%%",
					    child_permille(session->child) / 10) > 0;
		state = child_poll(session->child, error);
	}
	if (has_shown)
		fprintf(stderr, "\r%*s\r", 24, "");
	if (state == CHILD_RUNNING)
		return fail(error, ERROR_CANCELLED, "interrupted");
	return state == CHILD_DONE && session_publish(session, error);
}

bool read_count(const char *option, const char *text, int64_t *count, GError **error)
{
	gint64 number;

	if (!g_ascii_string_to_signed(text, 10, 0, INT64_MAX, &number, NULL))
		return fail(error, ERROR_USAGE, "%s takes a whole number, not '%s'", option, text);
	*count = number;
	return true;
}

bool check_range_options(const struct invocation *call, GError **error)
{
	int64_t unused;

	return (!call->from || parse_time(call->from, 0, 0, &unused, error)) &&
	       (!call->to || parse_time(call->to, 0, 0, &unused, error)) &&
	       (!call->tid || read_count("--tid", call->tid, &unused, error)) &&
	       (!call->pid || read_count("--pid", call->pid, &unused, error)) &&
	       (!call->provisional || !call->before ||
		fail(error, ERROR_USAGE,
		     "--before compares whole traces, and so excludes --provisional")) &&
	       (!call->tid || !(call->pid || call->comm) ||
		fail(error, ERROR_USAGE,
		     "--tid names one thread, and so excludes --pid and --comm"));
}

static bool choose_by_name(const struct invocation *call, struct workspace *space, GError **error)
{
	const struct thread_entry *busiest = NULL;
	int64_t pid = NONE;

	if (call->pid && !read_count("--pid", call->pid, &pid, error))
		return false;
	space->scan.threads =
		thread_set_named(space->store, space->scan.host, pid, call->comm, &busiest, error);
	if (busiest)
		space->scan.arguments[0] = space->tid = busiest->tid;
	return busiest != NULL;
}

bool read_range_options(const struct invocation *call, struct workspace *space, GError **error)
{
	const struct trace_row *trace = &space->store->catalog->trace;
	struct scan *scan = &space->scan;

	*scan = scan_all();
	scan->progress = signals_progress();
	space->tid = NONE;
	if ((call->from &&
	     !parse_time(call->from, trace->start, trace->expected, &scan->from, error)) ||
	    (call->to && !parse_time(call->to, trace->start, trace->expected, &scan->to, error)) ||
	    (call->host && !resolve_host(space->store, call->host, &scan->host, error)) ||
	    (call->tid && !read_count("--tid", call->tid, &space->tid, error)))
		return false;
	if (scan->from > scan->to)
		return fail(error, ERROR_USAGE, "--from %s is after --to %s", call->from, call->to);
	provisional_narrow(space->store->catalog, scan);
	if (call->tid) {
		scan->threads = thread_set_with_tid(space->store->catalog, space->tid);
		scan->arguments[0] = space->tid;
	}
	return !(call->pid || call->comm) || choose_by_name(call, space, error);
}

/* `ttop info` has them all in its answer, but says here too if that is provisional. */
static void print_warnings(struct store *store, bool is_info)
{
	g_autoptr(GPtrArray) warnings = info_warnings(store);

	for (guint i = 0; i < (is_info ? is_provisional(store->catalog) : warnings->len); i++)
		complain("warning: %s", (const char *)warnings->pdata[i]);
}

static bool run_task(const struct invocation *call, struct workspace *space, workspace_task task,
		     GError **error)
{
	if (space->session->child && !wait_for_index(space->session, error))
		return false;
	space->store = store_open(space->session->path, NULL, error);
	if (!space->store)
		return false;
	print_warnings(space->store, task == print_info);
	bool good = read_range_options(call, space, error) && task(call, space, error);

	good = store_check(space->store, error) && good;
	thread_set_unref(space->scan.threads);
	store_close(space->store);
	return good;
}

bool with_workspace(const struct invocation *call, const char *const *sources, workspace_task task,
		    GError **error)
{
	for (bool rebuild = false;; rebuild = true) {
		struct workspace space = { start_session(call, sources, false, rebuild, error) };

		if (!space.session)
			return false;
		bool good = run_task(call, &space, task, error);
		bool is_stale =
			!good && space.session->was_reused && error_is(*error, ERROR_CORRUPT);

		if (is_stale)
			unlink(space.session->path);
		session_free(space.session);
		if (!is_stale)
			return good;
		if (has_printed()) {
			g_prefix_error(error, "run this again, to index the trace anew: ");
			return false;
		}
		complain("warning: %s; indexing again", (*error)->message);
		g_clear_error(error);
	}
}

void warn_of_needs(const struct workspace *space, const struct table *table)
{
	g_autofree char *advice = doctor_explain_table(space->store, table);

	if (advice)
		complain("%s", g_strdelimit(advice, "\n", ' '));
}

struct output {
	const struct invocation *call;
	struct workspace *space;
	output_writer write;
};

static bool write_whole(void *data, struct store *store, FILE *file, GError **error)
{
	const struct output *output = data;

	return output->write(output->call, output->space, file, error) &&
	       store_check(store, error) &&
	       (!progress_cancelled(output->space->scan.progress) ||
		fail(error, ERROR_CANCELLED, "cancelled"));
}

bool write_output(const struct invocation *call, struct workspace *space, output_writer write,
		  GError **error)
{
	struct output output = { call, space, write };

	if (!call->output || g_str_equal(call->output, "-"))
		return write_whole(&output, space->store, stdout, error);
	return save_file(space->store, call->output, SAVE_STREAMING, write_whole, &output, error);
}
