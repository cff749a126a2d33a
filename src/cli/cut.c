#include "index/cut.h"

#include "analysis/clues.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/cli.h"
#include "index/draft.h"

/* SQLite needs a file of its own to write in, which is then copied to wherever the user asked. */
static bool write_it(const struct invocation *call G_GNUC_UNUSED, struct workspace *space,
		     FILE *file, GError **error)
{
	g_autofree char *place = g_build_filename(g_get_tmp_dir(), "ttop-cut.db", NULL);
	struct draft *draft = draft_new(place, error);
	int64_t from = MAX(space->scan.from, 0),
		to = MIN(space->scan.to, space->store->catalog->trace.until);
	const GArray *clues = clues_list(clues_of(space->store));
	g_autoptr(GMappedFile) copy =
		draft && cut_store(space->store, clues, from, to, draft->path, error)
			? g_mapped_file_new(draft->path, FALSE, error)
			: NULL;

	draft_free(draft);
	return copy && fwrite(g_mapped_file_get_contents(copy), g_mapped_file_get_length(copy), 1,
			      file) == 1;
}

static bool cut(const struct invocation *call, struct workspace *space, GError **error)
{
	int64_t until = space->store->catalog->trace.until;

	if (MAX(space->scan.from, 0) >= MIN(space->scan.to, until))
		return fail(error, ERROR_FAILED, "that range has none of the trace, which lasts %s",
			    format_duration(until).text);
	return write_output(call, space, write_it, error);
}

static bool run(const struct invocation *call, GError **error)
{
	if (!call->output || !(call->from || call->to))
		return fail(error, ERROR_USAGE,
			    "give a range and a file, as in 'ttop cut --from 2s --to 4s -o part.db "
			    "my-trace'");
	return with_workspace(call, call->operands, cut, error);
}

const struct command command_cut = { "cut",
				     "-o FILE SOURCE...",
				     "a small store of --from to --to, to hand on",
				     TAKES_TIMES | TAKES_OUTPUT,
				     run,
				     { "cut --from 2s --to 4s -o part.db my-trace",
				       "cut --from 14:03:07 -o end.db my-trace" } };
