#include "analysis/flame.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "report/folded_stacks.h"
#include "tables/list.h"

static bool print_flame(const struct invocation *call, struct workspace *space, GError **error)
{
	g_autoptr(GArray) nodes = flame_build(space->store, &space->scan);

	if (!(space->store->catalog->trace.recorded & RECORDED_STACKS))
		warn_of_needs(space, &table_calls);
	if (progress_cancelled(space->scan.progress))
		return fail(error, ERROR_CANCELLED, "cancelled");
	flame_write_folded(stdout, space->store, nodes, call->weight);
	return true;
}

static bool run(const struct invocation *call, GError **error)
{
	if (call->format != FORMAT_TEXT)
		return fail(error, ERROR_USAGE,
			    "folded stacks are text; 'ttop table calls' has the rows");
	return with_workspace(call, call->operands, print_flame, error);
}

const struct command command_flame = {
	"flame",
	"SOURCE...",
	"folded stacks, for a flame graph",
	TAKES_RANGE | TAKES_PROVISIONAL | TAKES_WEIGHT,
	run,
	{ "flame --comm worker my-trace",
	  "flame --weight blocked my-trace | flamegraph.pl >waits.svg" }
};
