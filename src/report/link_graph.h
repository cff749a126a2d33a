/* The links between processes, as a tree to read or a graph to draw. */
#pragma once

#include "query/table.h"

#include <stdio.h>

enum graph_style {
	GRAPH_TREE,
	GRAPH_DOT
};

/*
 * Reads and closes a cursor over `links`. Threads count as their process, and processes that have
 * the same name and parents as one.
 */
bool link_graph_write(FILE *file, enum graph_style style, struct cursor *links, GError **error);
