#include "model/stacks.h"

#include "base/text.h"
#include "model/sites.h"

#define MAX_FRAMES 256
/* perf puts numbers above this between the parts of a chain. */
#define FIRST_MARKER (UINT64_MAX - 4095)

static void add_frames(const struct current_event *ev, enum role role, GString *out)
{
	const struct field *field = ev->binding->meaning.fields[role];
	const uint8_t *at = field ? event_at(ev->event, field) : NULL;
	uint32_t count = field ? field_elements(field, &at) : 0;

	for (uint32_t i = 0; i < MIN(count, MAX_FRAMES); i++) {
		const struct field *element = field_child(field, 0);
		uint64_t address = (uint64_t)field_int(element, at + (size_t)i * element->size);
		bool is_kernel = role == F_KERNEL_STACK || (role == F_STACK && address >> 63);
		enum site_use use = i || role == F_KERNEL_STACK || ev->binding->is_userspace
					    ? SITE_OF_RETURN
					    : SITE_OF_FUNCTION;

		if (!address || address >= FIRST_MARKER ||
		    (element->size == 4 && address == UINT32_MAX))
			continue;
		g_string_append(out, out->len ? " " : "");
		text_append_int(out,
				(is_kernel ? site_in_kernel : site_in_process)(ev, address, use));
	}
}

uint32_t stack_of_event(const struct current_event *ev)
{
	g_autoptr(GString) ids = g_string_new(NULL);

	for (enum role role = F_KERNEL_STACK; role <= F_STACK; role++)
		add_frames(ev, role, ids);
	return writer_slice(ev->model->writer, (struct slice){ ids->str, ids->len });
}

void stacks_on_event(const struct current_event *ev)
{
	static const enum stack_kind kinds[EVENT_KINDS] = {
		[EVENT_SWITCH] = STACK_AT_SWITCH, [EVENT_WAKING] = STACK_AT_WAKING,
		[EVENT_WAKEUP] = STACK_AT_WAKING, [EVENT_SYSCALL_ENTRY] = STACK_AT_ENTRY,
		[EVENT_STACK] = STACK_AFTER_CALL, [EVENT_SAMPLE] = STACK_SAMPLED
	};
	enum stack_kind kind = kinds[ev->binding->meaning.kind];
	struct stack_record record = { { ev->ts, INSTANT, thread_id(ev->thread), 0 },
				       kind >= STACK_AFTER_CALL ? MAX(get_int(ev, F_TIME, 0), 0)
								: 0,
				       ev->binding->row.name,
				       kind,
				       stack_of_event(ev) };

	if (record.frames)
		writer_record(ev->model->writer, SERIES_STACKS, &record.head);
}
