#ifdef HAVE_BABELTRACE2

#include "input/babeltrace/pack.h"

#include "base/error.h"
#include "input/ctf/metadata.h"

#include <dlfcn.h>

#define IS(type, name) bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_##name)

static struct field *pack_field_class(const bt_field_class *class, const char *name, int depth);

any_function newer_function(const char *name)
{
	union {
		void *address;
		any_function function;
	} found = { dlsym(RTLD_DEFAULT, name) };

	return found.function;
}

static void add_labels(struct field *field, const bt_field_class *class)
{
	for (uint64_t i = 0; i < bt_field_class_enumeration_get_mapping_count(class); i++) {
		bool is_signed = field->kind == FIELD_SIGNED;
		const void *mapping =
			is_signed
				? (const void *)
					  bt_field_class_enumeration_signed_borrow_mapping_by_index_const(
						  class, i)
				: (const void *)
					  bt_field_class_enumeration_unsigned_borrow_mapping_by_index_const(
						  class, i);
		const void *ranges =
			is_signed
				? (const void *)
					  bt_field_class_enumeration_signed_mapping_borrow_ranges_const(
						  mapping)
				: (const void *)
					  bt_field_class_enumeration_unsigned_mapping_borrow_ranges_const(
						  mapping);
		const char *name = bt_field_class_enumeration_mapping_get_label(mapping);

		for (uint64_t j = 0; j < bt_integer_range_set_get_range_count(ranges); j++) {
			if (is_signed) {
				const bt_integer_range_signed *range =
					bt_integer_range_set_signed_borrow_range_by_index_const(
						ranges, j);

				field_add_label(field, name,
						bt_integer_range_signed_get_lower(range),
						bt_integer_range_signed_get_upper(range));
			} else {
				const bt_integer_range_unsigned *range =
					bt_integer_range_set_unsigned_borrow_range_by_index_const(
						ranges, j);

				field_add_label(
					field, name,
					(int64_t)bt_integer_range_unsigned_get_lower(range),
					(int64_t)bt_integer_range_unsigned_get_upper(range));
			}
		}
	}
}

static uint32_t integer_size(const bt_field_class *class)
{
	return field_size_for_bits(bt_field_class_integer_get_field_value_range(class));
}

static struct field *pack_integer_class(const bt_field_class *class, const char *name)
{
	bt_field_class_type type = bt_field_class_get_type(class);
	struct field *field =
		field_new(name, IS(type, SIGNED_INTEGER) ? FIELD_SIGNED : FIELD_UNSIGNED,
			  integer_size(class));

	field->hex = bt_field_class_integer_get_preferred_display_base(class) ==
		     BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL;
	if (IS(type, ENUMERATION))
		add_labels(field, class);
	return field;
}

static bool add_child(struct field *parent, const bt_field_class *class, const char *name,
		      int depth)
{
	struct field *child = pack_field_class(class, name ? name : "", depth + 1);

	return child && field_add(parent, child);
}

static bool add_members(struct field *parent, const bt_field_class *class, int depth)
{
	for (uint64_t i = 0; class && i < bt_field_class_structure_get_member_count(class); i++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(class, i);

		if (!add_child(parent,
			       bt_field_class_structure_member_borrow_field_class_const(member),
			       bt_field_class_structure_member_get_name(member), depth))
			return false;
	}
	return true;
}

static bool add_options(struct field *parent, const bt_field_class *class, int depth)
{
	for (uint64_t i = 0; i < bt_field_class_variant_get_option_count(class); i++) {
		const bt_field_class_variant_option *option =
			bt_field_class_variant_borrow_option_by_index_const(class, i);

		if (!add_child(parent,
			       bt_field_class_variant_option_borrow_field_class_const(option),
			       bt_field_class_variant_option_get_name(option), depth))
			return false;
	}
	return true;
}

/* An optional field becomes a list of zero or one element, and a blob becomes a list of bytes. */
static struct field *pack_compound_class(const bt_field_class *class, const char *name, int depth)
{
	bt_field_class_type type = bt_field_class_get_type(class);
	struct field *field;
	bool good;

	if (IS(type, STRUCTURE)) {
		good = add_members(field = field_new(name, FIELD_STRUCT, 0), class, depth);
	} else if (IS(type, VARIANT)) {
		good = add_options(field = field_new(name, FIELD_VARIANT, 0), class, depth);
	} else if (IS(type, ARRAY)) {
		good = add_child(field = field_new(name, FIELD_LIST, 0),
				 bt_field_class_array_borrow_element_field_class_const(class), "",
				 depth);
	} else if (IS(type, OPTION)) {
		good = add_child(field = field_new(name, FIELD_LIST, 0),
				 bt_field_class_option_borrow_field_class_const(class), "", depth);
	} else {
		good = field_add(field = field_new(name, FIELD_LIST, 0),
				 field_new("", FIELD_UNSIGNED, 1));
	}
	if (!good)
		g_clear_pointer(&field, field_free);
	return field;
}

static struct field *pack_field_class(const bt_field_class *class, const char *name, int depth)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	if (IS(type, INTEGER))
		return pack_integer_class(class, name);
	if (IS(type, BOOL) || IS(type, BIT_ARRAY))
		return field_new(name, FIELD_UNSIGNED, sizeof(uint64_t));
	if (IS(type, REAL))
		return field_new(name, FIELD_REAL, sizeof(double));
	if (IS(type, STRING))
		return field_new(name, FIELD_STRING, 0);
	return depth > FIELD_MAX_DEPTH ? NULL : pack_compound_class(class, name, depth);
}

struct event_class *pack_class(const bt_event_class *class, GError **error)
{
	const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(class);
	const char *name = bt_event_class_get_name(class);
	struct field *layout = field_new("", FIELD_STRUCT, 0);
	bool good =
		add_members(layout,
			    bt_stream_class_borrow_event_common_context_field_class_const(stream),
			    0) &&
		add_members(layout, bt_event_class_borrow_specific_context_field_class_const(class),
			    0);
	uint32_t contexts = layout->children->len;

	if (good && add_members(layout, bt_event_class_borrow_payload_field_class_const(class), 0))
		return event_class_new(name ? name : "(unnamed)", layout, contexts);
	field_free(layout);
	fail_too_deep(error);
	return NULL;
}

static void pack_field(const bt_field *field, struct bytes *out);

static void pack_real(double real, struct bytes *out)
{
	union {
		double real;
		uint64_t bits;
	} value = { real };

	bytes_little(out, value.bits, sizeof value.bits);
}

/* For an empty string, libbabeltrace2 2.0 returns an earlier event's text, so check the length. */
static void pack_string(const bt_field *field, struct bytes *out)
{
	const char *text = bt_field_string_get_value(field);

	bytes_append(out, text, strnlen(text, (size_t)bt_field_string_get_length(field)));
	bytes_little(out, 0, 1);
}

static void pack_blob(const bt_field *field, struct bytes *out)
{
	uint64_t (*get_length)(const bt_field *) =
		(uint64_t(*)(const bt_field *))newer_function("bt_field_blob_get_length");
	const uint8_t *(*get_data)(const bt_field *) =
		(const uint8_t *(*)(const bt_field *))newer_function(
			"bt_field_blob_get_data_const");
	uint64_t len = get_length && get_data ? get_length(field) : 0;

	bytes_little(out, len, sizeof(uint32_t));
	if (len)
		bytes_append(out, get_data(field), (size_t)len);
}

static void pack_compound(const bt_field *field, bt_field_class_type type, struct bytes *out)
{
	if (IS(type, STRUCTURE)) {
		uint64_t count = bt_field_class_structure_get_member_count(
			bt_field_borrow_class_const(field));

		for (uint64_t i = 0; i < count; i++)
			pack_field(bt_field_structure_borrow_member_field_by_index_const(field, i),
				   out);
	} else if (IS(type, VARIANT)) {
		bytes_little(out, bt_field_variant_get_selected_option_index(field),
			     sizeof(uint32_t));
		pack_field(bt_field_variant_borrow_selected_option_field_const(field), out);
	} else if (IS(type, ARRAY)) {
		bytes_little(out, bt_field_array_get_length(field), sizeof(uint32_t));
		for (uint64_t i = 0; i < bt_field_array_get_length(field); i++)
			pack_field(bt_field_array_borrow_element_field_by_index_const(field, i),
				   out);
	} else if (IS(type, OPTION)) {
		bytes_little(out, bt_field_option_borrow_field_const(field) != NULL,
			     sizeof(uint32_t));
		pack_field(bt_field_option_borrow_field_const(field), out);
	} else {
		pack_blob(field, out);
	}
}

static void pack_field(const bt_field *field, struct bytes *out)
{
	if (!field)
		return;
	const bt_field_class *class = bt_field_borrow_class_const(field);
	bt_field_class_type type = bt_field_class_get_type(class);

	if (IS(type, SIGNED_INTEGER))
		bytes_little(out, (uint64_t)bt_field_integer_signed_get_value(field),
			     integer_size(class));
	else if (IS(type, INTEGER))
		bytes_little(out, bt_field_integer_unsigned_get_value(field), integer_size(class));
	else if (IS(type, STRING))
		pack_string(field, out);
	else if (IS(type, BOOL))
		bytes_little(out, bt_field_bool_get_value(field) != 0, sizeof(uint64_t));
	else if (IS(type, BIT_ARRAY))
		bytes_little(out, bt_field_bit_array_get_value_as_integer(field), sizeof(uint64_t));
	else if (IS(type, SINGLE_PRECISION_REAL))
		pack_real(bt_field_real_single_precision_get_value(field), out);
	else if (IS(type, REAL))
		pack_real(bt_field_real_double_precision_get_value(field), out);
	else
		pack_compound(field, type, out);
}

void pack_event(const bt_event *event, struct bytes *out)
{
	pack_field(bt_event_borrow_common_context_field_const(event), out);
	pack_field(bt_event_borrow_specific_context_field_const(event), out);
	pack_field(bt_event_borrow_payload_field_const(event), out);
}

#endif
