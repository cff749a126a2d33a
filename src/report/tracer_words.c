#include "report/tracer_words.h"

static const struct tracer_words lttng = { "lttng enable-event -k",
					   "lttng add-context -k -t callstack-kernel",
					   "--subbuf-size", true };
static const struct tracer_words ftrace = { "trace-cmd record", "-T for stacks",
					    "buffer (trace-cmd record -b)" };
static const struct tracer_words perf = { "perf record -a", "-g for stacks",
					  "buffer (perf record -m)" };
static const struct tracer_words other = { .buffer = "buffer size" };

/* The first that a source's tracer starts with wins. */
static const struct {
	const char *prefix;
	const struct tracer_words *words;
} tracers[] = {
	{ "lttng-modules", &lttng },   { "trace-cmd", &ftrace }, { "ftrace", &ftrace },
	{ "function_graph", &ftrace }, { "perf", &perf },        { "lttng", &lttng },
};

const struct tracer_words *tracer_words(struct store *store)
{
	const struct source_row *source;

	for (size_t i = 0; i < G_N_ELEMENTS(tracers); i++)
		for (int64_t id = 0; (source = catalog_row(store->catalog, ROWS_SOURCES, id)); id++)
			if (g_str_has_prefix(store_string_or(store, source->tracer, ""),
					     tracers[i].prefix))
				return tracers[i].words;
	return &other;
}
