#include "model/stacks.h"

#include "base/text.h"
#include "model/sites.h"

#define MAX_FRAMES 256

enum stack_side {
	FRAMES_KERNEL,
	FRAMES_USER,
	FRAMES_BOTH
};

/* The named kernel functions of a stack, innermost first. Threads share it. */
struct kernel_stack {
	struct intmap *answers; /* of sleeps_in(), by the address of its list */
	guint count;
	const char *functions[];
};

/* A stack as it is read. */
struct frames {
	GString *ids;
	const char *functions[MAX_FRAMES];
	guint count;
};

/* A table of struct kernel_stack by a hash of its functions. */
static GHashTable **stacks_of(const struct model *model)
{
	return model_state(model, &stacks_tracker);
}

static void add_site(const struct model *model, struct frames *frames, uint32_t site,
		     bool is_kernel)
{
	const char *function = is_kernel ? site_function(model, site) : NULL;

	text_append_int(g_string_append(frames->ids, frames->ids->len ? " " : ""), site);
	if (function && frames->count < MAX_FRAMES)
		frames->functions[frames->count++] = function;
}

static void add_addresses(const struct current_event *ev, const struct field *field,
			  enum stack_side side, struct frames *frames)
{
	const uint8_t *at = field ? event_at(ev->event, field) : NULL;
	uint32_t count = field ? field_elements(field, &at) : 0;

	bool is_first = side != FRAMES_KERNEL && !ev->binding->is_userspace;

	for (uint32_t i = 0; i < MIN(count, MAX_FRAMES); i++) {
		const struct field *element = field_child(field, 0);
		uint64_t address = (uint64_t)field_int(element, at + (size_t)i * element->size);

		if (field == ev->binding->contexts.mixed_stack &&
		    (address == SEPARATOR_KERNEL || address == SEPARATOR_USER)) {
			side = address == SEPARATOR_KERNEL ? FRAMES_KERNEL : FRAMES_USER;
			is_first = true;
		}
		if (!is_stack_frame(element, address))
			continue;

		bool is_kernel = side == FRAMES_KERNEL || (side == FRAMES_BOTH && address >> 63);

		add_site(ev->model, frames,
			 (is_kernel ? site_in_kernel : site_in_process)(
				 ev, address, is_first ? SITE_OF_FUNCTION : SITE_OF_RETURN),
			 is_kernel);
		is_first = false;
	}
}

static void add_lines(const struct current_event *ev, const struct field *field,
		      struct frames *frames)
{
	struct slice text = event_text(ev->event, field);

	for (size_t at = 0, count = 0, len; at < text.len && count < MAX_FRAMES;
	     at += len + 1, count++) {
		const char *end = memchr(text.text + at, '\n', text.len - at);
		bool is_kernel;

		len = end ? (size_t)(end - text.text) - at : text.len - at;

		uint32_t site =
			site_of_frame(ev->model, (struct slice){ text.text + at, len }, &is_kernel);

		add_site(ev->model, frames, site, is_kernel);
	}
}

static void add_names(const struct current_event *ev, const struct field *field,
		      struct frames *frames)
{
	g_autofree char *text = field ? slice_dup(event_text(ev->event, field)) : NULL;
	const char *rest = text;

	for (struct slice name; next_word(&rest, &name);)
		add_site(ev->model, frames, site_by_name(ev->model, name, SITE_KERNEL), true);
}

static uint32_t read_stack(const struct current_event *ev, struct frames *frames)
{
	const struct contexts *contexts = &ev->binding->contexts;
	g_autoptr(GString) ids = g_string_new(NULL);

	frames->ids = ids;
	frames->count = 0;
	add_addresses(ev, contexts->kernel_stack, FRAMES_KERNEL, frames);
	add_names(ev, contexts->named_stack, frames);
	add_lines(ev, contexts->named_frames, frames);
	add_addresses(ev, contexts->user_stack, FRAMES_USER, frames);
	add_addresses(ev, contexts->mixed_stack, FRAMES_BOTH, frames);
	return writer_slice(ev->model->writer, (struct slice){ ids->str, ids->len });
}

uint32_t stack_of_event(const struct current_event *ev)
{
	struct frames frames;

	return contexts_have_stack(&ev->binding->contexts) ? read_stack(ev, &frames) : 0;
}

static const struct kernel_stack *kernel_stack_of(const struct model *model,
						  const struct frames *frames)
{
	size_t size = frames->count * sizeof *frames->functions;
	uint64_t key = hash_bytes(0, frames->functions, size);
	struct kernel_stack *stack = g_hash_table_lookup(*stacks_of(model), &key);

	if (!stack && frames->count) {
		stack = g_malloc(sizeof *stack + size);
		*stack = (struct kernel_stack){ g_new0(struct intmap, 1), frames->count };
		memcpy(stack->functions, frames->functions, size);
		g_hash_table_insert(*stacks_of(model), g_memdup2(&key, sizeof key), stack);
	}
	return stack;
}

/* ftrace records a switch's stack as an event of its own, right after the switch. */
static bool follows_switch(const struct current_event *ev)
{
	return ev->binding->role == ROLE_STACK && ev->cpu && is_task(ev->thread) &&
	       !ev->thread->cpu && ev->cpu->last_switch.old_thread == ev->thread->row.id;
}

void stacks_on_event(const struct current_event *ev)
{
	static const enum stack_kind kinds[] = {
		[ROLE_SWITCH] = STACK_AT_SWITCH,       [ROLE_WAKING] = STACK_AT_WAKING,
		[ROLE_SYSCALL_ENTRY] = STACK_AT_ENTRY, [ROLE_CALL_ENDED] = STACK_AFTER_CALL,
		[ROLE_SAMPLE] = STACK_SAMPLED,         [ROLE_STACK] = STACK_AT_EVENT
	};
	struct frames frames;
	const struct contexts *contexts = &ev->binding->contexts;

	if (contexts->maps)
		sites_on_maps(ev);

	struct stack_record record = { { ev->ts, INSTANT, thread_id(ev->thread), 0 },
				       .span = MAX(event_int(ev->event, contexts->span, 0), 0),
				       .weight = event_int(ev->event, contexts->weight, 1),
				       .event = ev->binding->row.name,
				       .kind = kinds[ev->binding->role],
				       .cpu = ev->cpu ? ev->cpu->id : NO_CPU,
				       .frames = read_stack(ev, &frames) };

	ev->machine->recorded |= record.kind == STACK_SAMPLED ? RECORDED_SAMPLES : 0;
	if (follows_switch(ev)) {
		record.head.ts = ev->cpu->last_switch.head.ts;
		record.kind = STACK_AT_SWITCH;
		ev->machine->recorded |= RECORDED_SWITCH_STACKS;
	}
	if (record.frames || record.kind == STACK_SAMPLED)
		writer_record(ev->model->writer, SERIES_STACKS, &record.head);
	if (record.kind == STACK_AT_SWITCH && ev->thread && frames.count) {
		ev->thread->stack = kernel_stack_of(ev->model, &frames);
		ev->machine->recorded |= RECORDED_NAMED_STACKS;
	}
}

/* One more than the place of the outermost match, or 0. */
static guint find_outermost(const struct kernel_stack *stack, const char *functions)
{
	guint end = stack->count;

	while (end && !starts_with_word(stack->functions[end - 1], functions))
		end--;
	return end;
}

bool sleeps_in(const struct thread *thread, const char *functions)
{
	const struct kernel_stack *stack = thread->stack;

	if (!stack)
		return false;
	if (!intmap_get(stack->answers, (uintptr_t)functions))
		intmap_set(stack->answers, (uintptr_t)functions,
			   find_outermost(stack, functions) ? ANSWER_YES : ANSWER_NO);
	return intmap_get(stack->answers, (uintptr_t)functions) == ANSWER_YES;
}

const char *caller_of(const struct thread *thread, const char *functions)
{
	guint end = thread->stack ? find_outermost(thread->stack, functions) : 0;

	return end && end < thread->stack->count ? thread->stack->functions[end] : NULL;
}

static void kernel_stack_free(void *data)
{
	struct kernel_stack *stack = data;

	intmap_clear(stack->answers);
	g_free(stack->answers);
	g_free(stack);
}

static void start(struct model *model)
{
	*stacks_of(model) =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, kernel_stack_free);
}

static void clear(struct model *model)
{
	g_hash_table_unref(*stacks_of(model));
}

struct tracker stacks_tracker = { .size.model = sizeof(GHashTable *),
				  .start = start,
				  .clear = clear };
