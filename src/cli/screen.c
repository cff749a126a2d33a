#include "base/error.h"
#include "cli/cli.h"

#define MAX_SIDE 2000

static bool read_size(const char *text, int *width, int *height, GError **error)
{
	g_auto(GStrv) sides = g_strsplit(text ? text : "80x24", "x", -1);
	gint64 columns, rows;

	if (g_strv_length(sides) != 2 ||
	    !g_ascii_string_to_signed(sides[0], 10, 1, MAX_SIDE, &columns, NULL) ||
	    !g_ascii_string_to_signed(sides[1], 10, 1, MAX_SIDE, &rows, NULL))
		return fail(error, ERROR_USAGE,
			    "--size takes columns and rows, as in 120x40, not '%s'", text);
	*width = (int)columns;
	*height = (int)rows;
	return true;
}

static bool print_screen(const struct invocation *call, struct workspace *space, GError **error)
{
	g_autofree char *name = NULL;
	struct browser_options options = browser_options_of(call, &name);

	g_autofree char *text =
		browse_as_text(space->session->path, &options, call->keys ? call->keys : "",
			       call->width, call->height, error);

	if (text)
		fputs(text, stdout);
	return text != NULL;
}

static bool run(const struct invocation *call, GError **error)
{
	struct invocation sized = *call;

	return read_size(call->size, &sized.width, &sized.height, error) &&
	       with_workspace(&sized, call->operands, print_screen, error);
}

const struct command command_screen = {
	"screen",
	"SOURCE...",
	"the browser's screen as text, after --keys",
	TAKES_RANGE | TAKES_PROVISIONAL | TAKES_SCREEN | TAKES_BEFORE,
	run,
	{ "screen --size 120x40 my-trace", "screen --keys 'Enter y' my-trace" }
};
