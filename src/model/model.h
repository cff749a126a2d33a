/* Follows what events mean, and writes them and all that derives from them to a store. */
#pragma once

#include "event/feed.h"
#include "model/setup.h"
#include "store/writer.h"
#include "symbols/symbols.h"

struct model;

/* All of these must outlive the model. The sources may gain classes meanwhile. */
struct model *model_new(struct sources *sources, struct writer *writer, struct lookahead lookahead,
			struct symbols *symbols, const struct model_setup *setup);
void model_free(struct model *model);

struct gap_listener model_listener(struct model *model);

#define MODEL_BATCH 96

/*
 * Takes up to MODEL_BATCH events, and fills in CPUs that only a context names. Times never go back.
 */
void model_events(struct model *model, struct event *events, size_t count);

/*
 * Writes all that is known up to `trace->until`, and then `trace` itself with its counts filled
 * in. If it is `complete`, whatever is still open is closed, and no event may follow.
 */
void model_save(struct model *model, struct trace_row *trace);
