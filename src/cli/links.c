#include "cli/cli.h"
#include "report/link_graph.h"
#include "tables/list.h"

static bool print_links(const struct invocation *call, struct workspace *space, GError **error)
{
	space->scan.ordered = true;

	struct cursor *cursor = cursor_open(space->store, &table_links, &space->scan, error);

	warn_of_needs(space, &table_links);
	if (call->format != FORMAT_TEXT)
		return export_rows(stdout, call->format, cursor, INT64_MAX, true, error);
	return link_graph_write(stdout, call->drawing ? GRAPH_DOT : GRAPH_TREE, cursor, error);
}

static bool run(const struct invocation *call, GError **error)
{
	return with_workspace(call, call->operands, print_links, error);
}

const struct command command_links = { "links",
				       "SOURCE...",
				       "who talks to whom, as a tree or --format dot",
				       TAKES_RANGE | TAKES_PROVISIONAL | TAKES_DOT,
				       run,
				       { "links my-trace",
					 "links --format dot my-trace | dot -Tsvg >links.svg" } };
