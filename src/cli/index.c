#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"

static bool report(const struct invocation *call G_GNUC_UNUSED, struct workspace *space,
		   GError **error)
{
	const struct session *session = space->session;

	if (session->draft)
		return fail(error, ERROR_FAILED,
			    "there is nowhere to keep the index; choose a place with --store");
	complain("%s events are indexed in %s",
		 format_count(space->store->catalog->trace.events).text, session->path);
	return true;
}

static bool run(const struct invocation *call, GError **error)
{
	return with_workspace(call, call->operands, report, error);
}

const struct command command_index = {
	"index",     "SOURCE...", "build the store and exit",
	TAKES_RANGE, run,         { "index my-trace", "index --store saved.db my-trace" }
};
