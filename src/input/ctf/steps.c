#include "input/ctf/steps.h"

#include "base/error.h"

static bool compile(struct compiler *compiler, struct step *step);

void *plan_allocate(struct plan *plan, size_t count, size_t size)
{
	void *memory = g_malloc0_n(MAX(count, 1), size);

	g_ptr_array_add(plan->memory, memory);
	return memory;
}

static bool unsupported(struct compiler *compiler, const struct step *step, const char *cause)
{
	return fail(compiler->error, ERROR_UNSUPPORTED, "field '%.60s' %s", step->name, cause);
}

static bool too_long(struct compiler *compiler, const struct step *step)
{
	return fail(compiler->error, ERROR_LIMIT,
		    "field '%.60s' is past the length limit of %u MiB", step->name,
		    EVENT_MAX_SIZE >> 20);
}

static struct step *add_child(struct compiler *compiler, struct step *parent, const char *name,
			      const struct ctf_type *type)
{
	struct step *child = plan_allocate(compiler->plan, 1, sizeof *child);

	child->name = name;
	child->type = type;
	if (parent)
		parent->children[parent->child_count++] = child;
	return compile(compiler, child) ? child : NULL;
}

static enum ctf_role role_by_name(enum ctf_scope scope, const struct step *step)
{
	static const struct {
		enum ctf_scope scope;
		enum ctf_role role;
		const char *name;
	} roles[] = {
		{ SCOPE_PACKET_HEADER, ROLE_MAGIC, "magic" },
		{ SCOPE_PACKET_HEADER, ROLE_STREAM_CLASS, "stream_id" },
		{ SCOPE_PACKET_HEADER, ROLE_STREAM_INSTANCE, "stream_instance_id" },
		{ SCOPE_PACKET_CONTEXT, ROLE_PACKET_SIZE, "packet_size" },
		{ SCOPE_PACKET_CONTEXT, ROLE_CONTENT_SIZE, "content_size" },
		{ SCOPE_PACKET_CONTEXT, ROLE_CLOCK, "timestamp_begin" },
		{ SCOPE_PACKET_CONTEXT, ROLE_END_CLOCK, "timestamp_end" },
		{ SCOPE_PACKET_CONTEXT, ROLE_DISCARDED, "events_discarded" },
		{ SCOPE_PACKET_CONTEXT, ROLE_SEQUENCE, "packet_seq_num" },
		{ SCOPE_EVENT_HEADER, ROLE_EVENT_CLASS, "id" },
		{ SCOPE_EVENT_HEADER, ROLE_CLOCK, "timestamp" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
		if (roles[i].scope == scope && g_str_equal(roles[i].name, step->name))
			return roles[i].role;
	return scope == SCOPE_EVENT_HEADER && step->type->clock ? ROLE_CLOCK : ROLE_NONE;
}

static void assign_role(struct compiler *compiler, struct step *step)
{
	if (compiler->scope > SCOPE_EVENT_HEADER || step->type->kind != CTF_INT)
		return;
	step->role = compiler->plan->metadata->version == 1 ? role_by_name(compiler->scope, step)
							    : step->type->role;
	if (compiler->scope == SCOPE_PACKET_CONTEXT &&
	    g_str_equal(step->name + (step->name[0] == '_'), "cpu_id"))
		step->role = ROLE_CPU;
	if (step->role == ROLE_CLOCK) {
		compiler->has_clock = true;
		compiler->clock = step->type->clock ? step->type->clock : compiler->clock;
	}
}

static bool compile_number(struct compiler *compiler, struct step *step)
{
	const struct ctf_type *type = step->type;

	if (type->kind == CTF_FLOAT ? type->bits != 32 && type->bits != 64 : type->bits - 1 >= 64)
		return unsupported(compiler, step, "has an unsupported size");
	step->kind = STEP_NUMBER;
	step->bits = type->bits;
	step->size = field_size_for_bits(type->bits);
	step->is_signed = type->is_signed;
	step->is_big = (type->order ? type->order : compiler->plan->metadata->order) == ORDER_BIG;
	assign_role(compiler, step);
	step->is_verbatim = step->bits == step->size * 8 && (!step->is_big || step->size == 1) &&
			    step->align <= 8 && !step->role && !type->is_boolean &&
			    !type->is_varint;
	return true;
}

/* CTF 1.8 lets a reference leave out the underscore that escapes a name. */
static struct step *find_member(const struct step *parent, const char *name)
{
	for (int escaped = 0; escaped < 2 && parent->kind == STEP_STRUCT; escaped++)
		for (uint32_t i = 0; i < parent->child_count; i++) {
			const char *own = parent->children[i]->name;

			if (g_str_equal(own + (escaped && own[0] == '_'), name))
				return parent->children[i];
		}
	return NULL;
}

static struct step *follow(struct step *step, char *const *path)
{
	for (; step && *path; path++) {
		/* A path may pass through the array or variant that holds the field itself. */
		while (step->kind >= STEP_REPEAT && step->child_count)
			step = step->children[step->child_count - 1];
		step = find_member(step, *path);
	}
	return step && step->kind == STEP_NUMBER && step->bits ? step : NULL;
}

static struct step *find_target(const struct compiler *compiler,
				const struct ctf_reference *reference, enum ctf_scope *scope)
{
	unsigned outward = reference->outward;
	struct step *target = NULL;

	*scope = reference->scope == SCOPE_RELATIVE ? compiler->scope : reference->scope;
	if (reference->scope != SCOPE_RELATIVE)
		return *scope <= compiler->scope ? follow(compiler->roots[*scope], reference->path)
						 : NULL;
	for (size_t i = compiler->depth; i-- && !target;) {
		if (compiler->open[i]->kind != STEP_STRUCT)
			continue;
		if (outward)
			outward--;
		else
			target = follow(compiler->open[i], reference->path);
	}
	while (!target && *scope > 0)
		target = follow(compiler->roots[--*scope], reference->path);
	return target;
}

/* Makes the field that `step` depends on save its value. */
static const struct step *link_reference(struct compiler *compiler, struct step *step)
{
	enum ctf_scope scope;
	struct step *target = step->type->reference.path
				      ? find_target(compiler, &step->type->reference, &scope)
				      : NULL;

	if (!target) {
		unsupported(compiler, step, "depends on a field that does not come before it");
		return NULL;
	}
	if (!target->saves)
		target->saves = scope < SCOPE_EVENT_CONTEXT
					? (uint16_t)(2 * ++compiler->stream_registers - 1)
					: (uint16_t)(2 * ++compiler->event_registers);
	compiler->plan->registers = MAX(compiler->plan->registers, target->saves);
	if (MAX(compiler->stream_registers, compiler->event_registers) >= PLAN_REGISTERS / 2) {
		unsupported(compiler, step, "is one of too many that depend on others");
		return NULL;
	}
	compiler->header_is_used |= scope == SCOPE_EVENT_HEADER && compiler->scope != scope;
	step->needs = target->saves;
	return target;
}

static bool compile_members(struct compiler *compiler, struct step *step)
{
	const GArray *members = step->type->members;

	if (members->len > PLAN_MAX_MEMBERS)
		return fail(compiler->error, ERROR_LIMIT,
			    "a structure has more than the limit of %d members", PLAN_MAX_MEMBERS);
	step->children = plan_allocate(compiler->plan, members->len, sizeof(struct step *));
	for (guint i = 0; i < members->len; i++) {
		const struct ctf_member *member = &g_array_index(members, struct ctf_member, i);

		if (!add_child(compiler, step, member->name, member->type))
			return false;
	}
	return true;
}

static bool compile_struct(struct compiler *compiler, struct step *step)
{
	step->kind = STEP_STRUCT;
	if (!compile_members(compiler, step))
		return false;
	for (uint32_t i = 0; i < step->child_count; i++)
		step->align = MAX(step->align, step->children[i]->align);
	return true;
}

static bool compile_repeat(struct compiler *compiler, struct step *step)
{
	const struct ctf_type *type = step->type;

	step->kind = STEP_REPEAT;
	step->length = (uint32_t)type->length;
	step->children = plan_allocate(compiler->plan, 1, sizeof(struct step *));
	if (type->kind == CTF_SEQUENCE && !link_reference(compiler, step))
		return false;
	const struct step *element = add_child(compiler, step, "", type->element);

	if (!element)
		return false;
	if (type->length > EVENT_MAX_SIZE / MAX(element->size, 1))
		return too_long(compiler, step);
	step->align = MAX(step->align, element->align);
	step->size = step->length * element->size;
	step->is_verbatim = element->is_verbatim && !step->needs && step->align <= 8;
	if (element->type->is_char && element->kind == STEP_NUMBER && element->bits == 8 &&
	    element->align == 8)
		step->kind = STEP_CHARS;
	return true;
}

static bool names_option(const struct step *variant, const char *label, uint32_t option)
{
	const char *name = variant->children[option]->name;

	if (g_str_equal(label, name))
		return true;
	for (uint32_t i = 0; i < variant->child_count; i++)
		if (g_str_equal(label, variant->children[i]->name))
			return false;
	return name[0] == '_' && g_str_equal(label, name + 1);
}

static void add_choices(const struct step *step, const struct step *tag, uint32_t option,
			GArray *choices)
{
	const GArray *own = g_array_index(step->type->members, struct ctf_member, option).ranges;
	const GArray *ranges = own ? own : tag->type->labels;

	for (guint i = 0; ranges && i < ranges->len; i++) {
		const struct field_label *range = &g_array_index(ranges, struct field_label, i);
		struct choice choice = { range->low, range->high, option };

		if (own || names_option(step, range->name, option))
			g_array_append_val(choices, choice);
	}
}

static bool compile_variant(struct compiler *compiler, struct step *step)
{
	step->kind = STEP_VARIANT;
	const struct step *tag = link_reference(compiler, step);

	if (!tag || !compile_members(compiler, step))
		return false;
	if (step->child_count > 1024)
		return unsupported(compiler, step, "has too many options");
	GArray *choices = g_array_new(FALSE, FALSE, sizeof(struct choice));

	for (uint32_t i = 0; i < step->child_count; i++)
		add_choices(step, tag, i, choices);
	step->is_signed = tag->is_signed;
	step->choice_count = choices->len;
	step->choices = (struct choice *)(void *)g_array_free(choices, FALSE);
	g_ptr_array_add(compiler->plan->memory, step->choices);
	return true;
}

static bool compile_optional(struct compiler *compiler, struct step *step)
{
	const GArray *ranges = step->type->labels;
	const struct step *tag = link_reference(compiler, step);

	step->kind = STEP_OPTIONAL;
	step->children = plan_allocate(compiler->plan, 1, sizeof(struct step *));
	if (!tag || !add_child(compiler, step, "", step->type->element))
		return false;
	step->is_signed = tag->is_signed;
	step->choice_count = ranges ? ranges->len : 1;
	step->choices = plan_allocate(compiler->plan, step->choice_count, sizeof(struct choice));
	step->choices[0] = (struct choice){ true, true };
	for (guint i = 0; ranges && i < ranges->len; i++)
		step->choices[i] =
			(struct choice){ g_array_index(ranges, struct field_label, i).low,
					 g_array_index(ranges, struct field_label, i).high };
	return true;
}

static bool compile_kind(struct compiler *compiler, struct step *step)
{
	switch (step->type->kind) {
	case CTF_STRING:
		step->kind = STEP_STRING;
		return true;
	case CTF_STRUCT:
		return compile_struct(compiler, step);
	case CTF_ARRAY:
	case CTF_SEQUENCE:
		return compile_repeat(compiler, step);
	case CTF_VARIANT:
		return compile_variant(compiler, step);
	case CTF_OPTIONAL:
		return compile_optional(compiler, step);
	default:
		return compile_number(compiler, step);
	}
}

static bool compile(struct compiler *compiler, struct step *step)
{
	if (compiler->depth > FIELD_MAX_DEPTH)
		return fail_too_deep(compiler->error);
	if (++compiler->field_count > PLAN_MAX_FIELDS)
		return fail(compiler->error, ERROR_LIMIT,
			    "the metadata declares more than the limit of %d fields",
			    PLAN_MAX_FIELDS);
	if (!compiler->depth)
		compiler->roots[compiler->scope] = step;
	step->align = step->type->align;
	compiler->open[compiler->depth++] = step;
	bool good = compile_kind(compiler, step);

	compiler->depth--;
	return good;
}

bool compile_scope(struct compiler *compiler, enum ctf_scope scope, const struct ctf_type *type)
{
	compiler->scope = scope;
	compiler->roots[scope] = NULL;
	if (type && type->kind != CTF_STRUCT)
		return fail(compiler->error, ERROR_UNSUPPORTED,
			    "a header or payload is not a structure");
	return !type || add_child(compiler, NULL, "", type);
}
