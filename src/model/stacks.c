#include "model/stacks.h"

#include "base/text.h"
#include "model/sites.h"

#define MAX_FRAMES 256

enum stack_side {
	SIDE_KERNEL,
	SIDE_USER,
	SIDE_BOTH
};

/* Returns the trackers that hear of waits under any of the frames. */
static uint64_t add_frames(const struct current_event *ev, const struct field *field,
			   enum stack_side side, GString *out)
{
	const uint8_t *at = field ? event_at(ev->event, field) : NULL;
	uint32_t count = field ? field_elements(field, &at) : 0;
	uint64_t trackers = 0;

	for (uint32_t i = 0; i < MIN(count, MAX_FRAMES); i++) {
		const struct field *element = field_child(field, 0);
		uint64_t address = (uint64_t)field_int(element, at + (size_t)i * element->size);
		bool is_kernel = side == SIDE_KERNEL || (side == SIDE_BOTH && address >> 63);
		enum site_use use = i || side == SIDE_KERNEL || ev->binding->is_userspace
					    ? SITE_OF_RETURN
					    : SITE_OF_FUNCTION;

		if (!is_stack_frame(element, address))
			continue;

		uint32_t site = (is_kernel ? site_in_kernel : site_in_process)(ev, address, use);

		text_append_int(g_string_append(out, out->len ? " " : ""), site);
		trackers |= is_kernel ? site_trackers(ev->model, site) : 0;
	}
	return trackers;
}

static uint32_t read_stack(const struct current_event *ev, uint64_t *trackers)
{
	const struct contexts *contexts = &ev->binding->contexts;
	g_autoptr(GString) ids = g_string_new(NULL);

	*trackers = add_frames(ev, contexts->kernel_stack, SIDE_KERNEL, ids);
	*trackers |= add_frames(ev, contexts->user_stack, SIDE_USER, ids);
	*trackers |= add_frames(ev, contexts->mixed_stack, SIDE_BOTH, ids);
	return writer_slice(ev->model->writer, (struct slice){ ids->str, ids->len });
}

uint32_t stack_of_event(const struct current_event *ev)
{
	uint64_t trackers;

	return read_stack(ev, &trackers);
}

void stacks_on_event(const struct current_event *ev)
{
	static const enum stack_kind kinds[] = { [ROLE_SWITCH] = STACK_AT_SWITCH,
						 [ROLE_WAKING] = STACK_AT_WAKING,
						 [ROLE_SYSCALL_ENTRY] = STACK_AT_ENTRY,
						 [ROLE_CALL_ENDED] = STACK_AFTER_CALL,
						 [ROLE_SAMPLE] = STACK_SAMPLED };
	uint64_t trackers;
	struct stack_record record = { { ev->ts, INSTANT, thread_id(ev->thread), 0 },
				       MAX(event_int(ev->event, ev->binding->contexts.span, 0), 0),
				       ev->binding->row.name,
				       kinds[ev->binding->role],
				       read_stack(ev, &trackers) };

	if (record.frames)
		writer_record(ev->model->writer, SERIES_STACKS, &record.head);
	if (record.kind == STACK_AT_SWITCH && ev->thread)
		ev->thread->stack_trackers = trackers;
}
