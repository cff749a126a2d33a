#include "base/error.h"
#include "cli/cli.h"
#include "query/safe_file.h"
#include "report/pictures.h"

struct order_to_export {
	const struct invocation *call;
	const struct scan *scan;
};

static bool write_picture(void *data, struct store *store, FILE *file, GError **error)
{
	const struct order_to_export *order = data;

	(order->call->drawing == DRAWING_SVG ? write_boot_svg : write_chrome_trace)(file, store,
										    order->scan);
	return store_check(store, error) && (!progress_cancelled(order->scan->progress) ||
					     fail(error, ERROR_CANCELLED, "cancelled"));
}

static bool export(const struct invocation *call, struct workspace *space, GError **error)
{
	struct order_to_export order = { call, &space->scan };

	if (!call->output || g_str_equal(call->output, "-"))
		return write_picture(&order, space->store, stdout, error);
	return save_file(space->store, call->output, SAVE_STREAMING, write_picture, &order, error);
}

static bool run(const struct invocation *call, GError **error)
{
	if (!call->drawing)
		return fail(error, ERROR_USAGE,
			    "choose --format svg for a boot chart, or --format perfetto");
	return with_workspace(call, call->operands, export, error);
}

const struct command command_export = { "export", "-o FILE SOURCE...",
					"a boot chart (--format svg), or JSON for perfetto",
					TAKES_RANGE | TAKES_OUTPUT | TAKES_PICTURES, run };
