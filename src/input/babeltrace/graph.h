/*
 * A libbabeltrace2 graph for one trace, from which each stream is pulled on its own. The library's
 * muxer gives up on the whole trace at the first flaw in any stream, so ttop merges them itself.
 */
#pragma once

#include "base/base.h"

#include <babeltrace2/babeltrace.h>

struct graph;

/* `folders` ends with NULL. */
struct graph *graph_open(const char *const *folders, bool is_ctf2, GError **error);
void graph_free(struct graph *graph);

size_t graph_stream_count(const struct graph *graph);

/* Whether the graph speaks the protocol of version 2.1, in which clocks have no UUID. */
bool graph_is_newer(const struct graph *graph);

/* A stream's next message, valid until the one after it. NULL at the end, or with *error set. */
const bt_message *graph_next(struct graph *graph, size_t stream, GError **error);
