#include "base/error.h"
#include "cli/cli.h"
#include "report/pictures.h"

static bool write_picture(const struct invocation *call, struct workspace *space, FILE *file,
			  GError **error G_GNUC_UNUSED)
{
	(call->drawing == DRAWING_SVG ? write_boot_svg : write_chrome_trace)(file, space->store,
									     &space->scan);
	return true;
}

static bool export(const struct invocation *call, struct workspace *space, GError **error)
{
	return write_output(call, space, write_picture, error);
}

static bool run(const struct invocation *call, GError **error)
{
	if (!call->drawing)
		return fail(error, ERROR_USAGE,
			    "choose --format svg for a boot chart, or --format perfetto");
	return with_workspace(call, call->operands, export, error);
}

const struct command command_export = {
	"export",
	"-o FILE SOURCE...",
	"a boot chart (--format svg), or JSON for perfetto",
	TAKES_RANGE | TAKES_PROVISIONAL | TAKES_OUTPUT | TAKES_PICTURES,
	run,
	{ "export --format svg -o boot.svg my-trace",
	  "export --format perfetto --from 1s --to 2s -o trace.json my-trace" }
};
