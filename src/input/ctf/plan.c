#include "input/ctf/plan.h"

#include "base/error.h"
#include "input/ctf/steps.h"

#define MAX_EVENT_IDS ((size_t)1 << 20)

/* Adds a scope's sizes to `runs`. False if the scope needs real decoding. */
static bool add_runs(const struct step *scope, GArray *runs)
{
	if (scope && scope->align > 8)
		return false;
	for (uint32_t i = 0; scope && i < scope->child_count; i++) {
		const struct step *member = scope->children[i];
		uint32_t *run = &g_array_index(runs, uint32_t, runs->len - 1);

		if (member->kind == STEP_STRING)
			g_array_set_size(runs, runs->len + 1);
		else if (member->is_verbatim && member->size <= EVENT_MAX_SIZE - *run)
			*run += member->size;
		else
			return false;
	}
	return true;
}

static void find_runs(struct plan *plan, struct event_plan *event)
{
	GArray *runs = g_array_new(FALSE, TRUE, sizeof(uint32_t));

	g_array_set_size(runs, 1);
	event->is_verbatim = true;
	for (size_t i = 0; i < G_N_ELEMENTS(event->scopes) && event->is_verbatim; i++)
		event->is_verbatim = add_runs(event->scopes[i], runs);
	event->string_count = runs->len - 1;
	event->runs = (uint32_t *)(void *)g_array_free(runs, FALSE);
	g_ptr_array_add(plan->memory, event->runs);
}

static bool compile_event(struct compiler *compiler, struct stream_plan *stream,
			  const struct ctf_event *declared)
{
	struct event_plan *event = plan_allocate(compiler->plan, 1, sizeof *event);

	/*
	 * Event ids index an array in each stream class, so the sum of the highest ids is limited.
	 */
	if (declared->id > MAX_EVENT_IDS - compiler->event_ids)
		return fail(compiler->error, ERROR_UNSUPPORTED, "an event's id is too large");
	compiler->event_registers = 0;
	if (!compile_scope(compiler, SCOPE_EVENT_CONTEXT, declared->context) ||
	    !compile_scope(compiler, SCOPE_PAYLOAD, declared->payload))
		return false;
	event->name = declared->name ? declared->name : "(unnamed)";
	for (size_t i = 0; i < G_N_ELEMENTS(event->scopes); i++)
		event->scopes[i] = compiler->roots[SCOPE_COMMON_CONTEXT + i];
	find_runs(compiler->plan, event);

	guint place = (guint)(declared->id - stream->first_id);

	if (place >= stream->events->len)
		g_ptr_array_set_size(stream->events, (int)place + 1);
	stream->events->pdata[place] = event;
	return true;
}

static bool is_number(const struct step *step, enum ctf_role role, uint32_t bits)
{
	return step->role == role && step->bits == bits && !step->type->is_varint &&
	       !step->is_big && !step->is_signed && step->align <= (bits % 8 ? 1 : 8);
}

/* { id; variant <id> { { timestamp } for every id but the highest; ... } } */
static bool has_shape(const struct step *header, uint32_t id_bits, uint32_t clock_bits)
{
	if (!header || header->child_count != 2 || header->align != 8)
		return false;
	const struct step *id = header->children[0], *variant = header->children[1];

	if (!is_number(id, ROLE_EVENT_CLASS, id_bits) || variant->kind != STEP_VARIANT ||
	    variant->needs != id->saves || !variant->choice_count)
		return false;
	const struct choice *usual = &variant->choices[0];
	const struct step *option = variant->children[usual->option];

	return usual->low == 0 && usual->high == (1 << id_bits) - 2 &&
	       option->kind == STEP_STRUCT && option->child_count == 1 &&
	       option->align == option->children[0]->align &&
	       is_number(option->children[0], ROLE_CLOCK, clock_bits);
}

static enum header_shape shape_of(const struct step *header)
{
	if (has_shape(header, 5, 27))
		return HEADER_COMPACT;
	return has_shape(header, 16, 32) ? HEADER_LARGE : HEADER_OTHER;
}

static uint64_t lowest_id(const struct metadata *metadata)
{
	uint64_t lowest = UINT64_MAX;

	for (guint i = 0; i < metadata->events->len; i++)
		lowest = MIN(lowest, g_array_index(metadata->events, struct ctf_event, i).id);
	return lowest;
}

static bool choose_clock(struct compiler *compiler, struct stream_plan *stream)
{
	const GArray *clocks = compiler->plan->metadata->clocks;

	stream->has_clock = compiler->has_clock;
	for (guint i = 0; i < clocks->len && !stream->clock && stream->has_clock; i++) {
		const struct ctf_clock *clock = &g_array_index(clocks, struct ctf_clock, i);

		if (!compiler->clock || g_strcmp0(clock->name, compiler->clock) == 0)
			stream->clock = clock;
	}
	if ((compiler->clock && stream->has_clock && !stream->clock) || !stream_frequency(stream) ||
	    stream_frequency(stream) > INT64_MAX)
		return fail(compiler->error, ERROR_UNSUPPORTED,
			    "a stream's clock is not declared properly");
	return true;
}

static bool compile_stream(struct compiler *compiler, const struct ctf_stream *declared)
{
	const struct metadata *metadata = compiler->plan->metadata;
	struct stream_plan *stream = plan_allocate(compiler->plan, 1, sizeof *stream);

	stream->id = declared->id;
	stream->events = g_ptr_array_new();
	stream->first_id = lowest_id(metadata);
	g_ptr_array_add(compiler->plan->streams, stream);
	compiler->clock = declared->clock;
	compiler->has_clock = compiler->header_is_used = false;
	if (!compile_scope(compiler, SCOPE_PACKET_CONTEXT, declared->packet_context) ||
	    !compile_scope(compiler, SCOPE_EVENT_HEADER, declared->event_header) ||
	    !compile_scope(compiler, SCOPE_COMMON_CONTEXT, declared->event_context))
		return false;
	for (guint i = 0; i < metadata->events->len; i++) {
		const struct ctf_event *event =
			&g_array_index(metadata->events, struct ctf_event, i);
		bool belongs = event->names_stream ? event->stream == stream->id
						   : metadata->streams->len == 1;

		if (belongs && !compile_event(compiler, stream, event))
			return false;
	}
	compiler->event_ids += MAX(stream->events->len, 1) - 1;
	stream->packet_context = compiler->roots[SCOPE_PACKET_CONTEXT];
	stream->event_header = compiler->roots[SCOPE_EVENT_HEADER];
	stream->shape = compiler->header_is_used ? HEADER_OTHER : shape_of(stream->event_header);
	return choose_clock(compiler, stream);
}

static bool compile_streams(struct compiler *compiler)
{
	GArray *streams = compiler->plan->metadata->streams;

	if (!streams->len)
		g_array_append_vals(streams, &(struct ctf_stream){ 0 }, 1);
	if (streams->len > 4096)
		return fail(compiler->error, ERROR_UNSUPPORTED,
			    "there are too many stream classes");
	/* Registers that the packet header saves may be handed out late, so none is used twice. */
	for (guint i = 0; i < streams->len; i++)
		if (!compile_stream(compiler, &g_array_index(streams, struct ctf_stream, i)))
			return false;
	return true;
}

static void stream_plan_clear(void *stream)
{
	g_ptr_array_unref(((struct stream_plan *)stream)->events);
}

struct plan *plan_compile(struct metadata *metadata, GError **error)
{
	struct plan *plan = g_new0(struct plan, 1);
	struct compiler compiler = { .plan = plan, .error = error };

	plan->metadata = metadata;
	plan->streams = g_ptr_array_new_with_free_func(stream_plan_clear);
	plan->memory = g_ptr_array_new_with_free_func(g_free);
	if (compile_scope(&compiler, SCOPE_PACKET_HEADER, metadata->packet_header) &&
	    compile_streams(&compiler)) {
		plan->packet_header = compiler.roots[SCOPE_PACKET_HEADER];
		return plan;
	}
	plan_free(plan);
	return NULL;
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	g_ptr_array_unref(plan->streams);
	g_ptr_array_unref(plan->memory);
	metadata_free(plan->metadata);
	g_free(plan);
}

struct stream_plan *plan_stream(const struct plan *plan, uint64_t id)
{
	for (guint i = 0; i < plan->streams->len; i++)
		if (((struct stream_plan *)plan->streams->pdata[i])->id == id)
			return plan->streams->pdata[i];
	return NULL;
}

static struct field *field_for(const struct plan *plan, const struct step *step, const char *name);

/* CTF 1.8 drops one leading underscore, unless that would make two members alike. */
static const char *shown_name(const struct plan *plan, const struct step *parent, const char *name)
{
	if (plan->metadata->version != 1 || name[0] != '_')
		return name;
	for (uint32_t i = 0; i < parent->child_count && name[1] != '_'; i++)
		if (g_str_equal(parent->children[i]->name, name + 1))
			return name;
	return name + 1;
}

static bool add_children(const struct plan *plan, const struct step *step, struct field *parent)
{
	for (uint32_t i = 0; step && i < step->child_count; i++) {
		const struct step *child = step->children[i];
		struct field *field = field_for(plan, child, shown_name(plan, step, child->name));

		if (!field || !field_add(parent, field))
			return false;
	}
	return true;
}

static struct field *number_field(const struct step *step, const char *name)
{
	const GArray *labels = step->type->labels;
	enum field_kind kind = step->is_signed ? FIELD_SIGNED : FIELD_UNSIGNED;
	struct field *field =
		field_new(name, step->type->kind == CTF_FLOAT ? FIELD_REAL : kind, step->size);

	field->hex = step->type->hex;
	for (guint i = 0; labels && i < labels->len; i++) {
		const struct field_label *label = &g_array_index(labels, struct field_label, i);

		field_add_label(field, label->name, label->low, label->high);
	}
	return field;
}

static struct field *field_for(const struct plan *plan, const struct step *step, const char *name)
{
	enum field_kind kind = step->kind == STEP_STRUCT ? FIELD_STRUCT : FIELD_VARIANT;

	if (step->kind == STEP_NUMBER)
		return number_field(step, name);
	if (step->kind == STEP_STRING || step->kind == STEP_CHARS)
		return field_new(
			name, step->kind == STEP_CHARS && !step->needs ? FIELD_CHARS : FIELD_STRING,
			step->length);
	if (step->kind == STEP_REPEAT || step->kind == STEP_OPTIONAL)
		kind = step->needs ? FIELD_LIST : FIELD_ARRAY;
	struct field *field = field_new(name, kind, step->length);

	if (!add_children(plan, step, field))
		g_clear_pointer(&field, field_free);
	return field;
}

struct event_class *plan_class(const struct plan *plan, const struct event_plan *event)
{
	struct field *layout = field_new("", FIELD_STRUCT, 0);
	bool good = add_children(plan, event->scopes[0], layout) &&
		    add_children(plan, event->scopes[1], layout);
	uint32_t contexts = layout->children->len;

	if (good && add_children(plan, event->scopes[2], layout))
		return event_class_new(event->name, layout, contexts);
	field_free(layout);
	return NULL;
}

int64_t cycles_to_ns_slowly(uint64_t frequency, uint64_t cycles)
{
	uint64_t seconds = cycles / frequency, rest = cycles % frequency;

	if (seconds >= INT64_MAX / SECOND - 1)
		return INT64_MAX - 1;
	if (rest > UINT64_MAX / SECOND)
		rest = (uint64_t)((double)rest / (double)frequency * (double)SECOND);
	else
		rest = rest * SECOND / frequency;
	return (int64_t)(seconds * SECOND + rest);
}

bool clock_offset(const struct ctf_clock *clock, int64_t *ns)
{
	int64_t cycles = clock ? clock->offset_cycles : 0;
	int64_t part =
		cycles ? cycles_to_ns(clock->frequency, (uint64_t)ABS(MAX(cycles, -INT64_MAX))) : 0;

	if (!__builtin_mul_overflow(clock ? clock->offset_seconds : 0, SECOND, ns) &&
	    part < INT64_MAX - 1 && !__builtin_add_overflow(*ns, cycles < 0 ? -part : part, ns))
		return true;
	*ns = 0;
	return false;
}
