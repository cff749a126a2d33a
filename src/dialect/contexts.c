#include "dialect/contexts.h"

typedef bool (*field_test)(const struct field *field);

/* Converters put among the payload's fields, as `inlined`, what LTTng has as a `context`. */
static const struct field *find(const struct event_class *class, field_test fits,
				const char *context, const char *inlined)
{
	const struct field *field = context ? event_class_context(class, context) : NULL;

	for (struct slice word; !(field && fits(field)) && next_word(&inlined, &word);) {
		g_autofree char *name = slice_dup(word);

		field = event_class_field(class, name);
	}
	return field && fits(field) ? field : NULL;
}

struct contexts contexts_bind(const struct event_class *class, struct event_name name)
{
	bool is_stack = event_name_is(name, "user:stack");

	return (struct contexts){
		.cpu = find(class, field_is_int, "cpu_id", "perf_cpu cpu_id"),
		.tid = find(class, field_is_int, "tid", "perf_tid"),
		.pid = find(class, field_is_int, "pid", "perf_pid"),
		.ppid = find(class, field_is_int, "ppid", NULL),
		.vtid = find(class, field_is_int, "vtid", NULL),
		.vpid = find(class, field_is_int, "vpid", NULL),
		.ip = find(class, field_is_int, "ip", NULL),
		.flags = find(class, field_is_int, "common_flags", "common_flags"),
		.weight = find(class, field_is_int, NULL, "perf_period"),
		.named_frames = find(class, field_is_text, NULL, "named_frames"),
		.maps = find(class, field_is_text, "perf_maps", NULL),
		.name = find(class, field_is_text, "procname", NULL),
		.kernel_stack = find(class, field_is_int_array, "callstack_kernel", NULL),
		.user_stack = is_stack ? find(class, field_is_int_array, NULL, "frames")
				       : find(class, field_is_int_array, "callstack_user", NULL),
		.mixed_stack = find(class, field_is_int_array, NULL, "perf_callchain"),
		.named_stack = event_name_is(name, "ftrace:kernel_stack")
				       ? find(class, field_is_text, NULL, "functions")
				       : NULL,
		.span = is_stack || event_name_is(name, "perf:sample")
				? find(class, field_is_int, NULL, "dur perf_span perf_period")
				: NULL,
	};
}

bool is_stack_frame(const struct field *element, uint64_t value)
{
	return value && value < FIRST_SEPARATOR && !(element->size == 4 && value == UINT32_MAX);
}

void frames_append(GString *frames, struct slice name, struct slice module, uint64_t address)
{
	struct slice file = slice_is(module, KERNEL_MODULE) ? slice_of("") : slice_basename(module);
	size_t start = frames->len + (frames->len > 0);

	g_string_append_printf(frames, "%s%.*s", frames->len ? "\n" : "", (int)name.len, name.text);
	if (!name.len)
		g_string_append_printf(frames, "%.*s%s0x%" PRIx64, (int)file.len, file.text,
				       file.len ? "+" : "", address);
	g_string_append_printf(frames, "\t%.*s", (int)module.len, module.text);
	g_strdelimit(frames->str + start, "\n", ' ');
}

GArray *perf_counters_bind(const struct event_class *class)
{
	GArray *counters = NULL;

	for (uint32_t i = 0; i < class->contexts; i++) {
		const struct field *field = field_child(class->layout, i);
		struct perf_counter counter = { field,
						g_str_has_prefix(field->name, "perf_thread_") };

		if (!field_is_int(field) || !g_str_has_prefix(field->name, "perf_"))
			continue;
		counters = counters ? counters : g_array_new(FALSE, FALSE, sizeof counter);
		g_array_append_val(counters, counter);
	}
	return counters;
}
