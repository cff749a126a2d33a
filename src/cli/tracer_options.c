#include "cli/tracer_options.h"

#include "base/error.h"
#include "base/units.h"
#include "causes/setup.h"
#include "cli/config.h"

bool read_duration(const char *option, const char *text, int64_t *ns, GError **error)
{
	return !text || parse_duration(text, ns, NULL) ||
	       fail(error, ERROR_USAGE, "%s takes a duration such as 10s or 250ms, not '%s'",
		    option, text);
}

bool read_tracer_options(const struct invocation *call, struct request *request, GError **error)
{
	const struct record_options *options = &call->record;
	g_autofree char *events = causes_lttng_events();
	g_autofree char *tracepoints = causes_other_tracepoints();
	int64_t mib = request->max_size >> 20;
	unsigned tracer;

	request->causes =
		(struct cause_events){ g_intern_string(events), g_intern_string(tracepoints) };
	request->profiles = options->profile ? options->profile : "default";
	request->command = call->operands;
	request->duration = request->threshold = NONE;
	if (!choose("--tracer", options->tracer,
		    (const char *[]){ "auto", "lttng", "ftrace", NULL }, &tracer, error) ||
	    (options->max_size && !read_count("--max-size", options->max_size, &mib, error)))
		return false;
	request->tracer = tracer;
	request->max_size = MIN(mib, INT32_MAX) << 20;
	return read_duration("--for", options->duration, &request->duration, error);
}
