/* Protobuf's wire format, read in place. */
#pragma once

#include "base/bytes.h"
#include "base/words.h"

struct wire_field {
	uint64_t number;
	uint64_t value;      /* if it is a number */
	struct scanner body; /* if it is a string, a message or a packed list; else empty */
	bool has_body;
};

static inline uint64_t wire_varint(struct scanner *in)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = scan_byte(in);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->bad = true;
	return 0;
}

/* False at the end of the message, or if it is malformed, which sets `in->bad`. */
static inline bool wire_next(struct scanner *in, struct wire_field *field)
{
	enum {
		VARINT = 0,
		FIXED64 = 1,
		COUNTED = 2,
		FIXED32 = 5
	};

	if (in->at == in->end)
		return false;

	uint64_t tag = wire_varint(in), type = tag & 7;

	field->number = tag >> 3;
	field->value = type == VARINT || type == COUNTED
			       ? wire_varint(in)
			       : scan_sized(in, type == FIXED64 ? 8 : 4, false);
	field->has_body = type == COUNTED;
	field->body = scan_part(in, field->has_body ? field->value : 0);
	in->bad |= !field->number || (type > COUNTED && type != FIXED32);
	return !in->bad;
}

/* The first field with this number. False if there is none. */
static inline bool wire_find(struct scanner message, uint64_t number, struct wire_field *field)
{
	while (wire_next(&message, field))
		if (field->number == number)
			return true;
	return false;
}

static inline int64_t wire_int(struct scanner message, uint64_t number, int64_t absent)
{
	struct wire_field field;

	return wire_find(message, number, &field) ? (int64_t)field.value : absent;
}

/* Empty if there is none. */
static inline struct scanner wire_message(struct scanner message, uint64_t number)
{
	struct wire_field field;

	return wire_find(message, number, &field) ? field.body : scanner_over(NULL, 0);
}

static inline struct slice wire_slice(struct scanner body)
{
	return (struct slice){ (const char *)body.at, scanner_left(&body) };
}

static inline struct slice wire_text(struct scanner message, uint64_t number)
{
	return wire_slice(wire_message(message, number));
}

/* Appends a repeated number, which may or may not be packed, to an array of uint64_t. */
static inline void wire_list(struct scanner message, uint64_t number, GArray *values)
{
	for (struct wire_field field; wire_next(&message, &field);) {
		if (field.number == number && !field.has_body)
			g_array_append_val(values, field.value);
		while (field.number == number && scanner_left(&field.body)) {
			field.value = wire_varint(&field.body);
			g_array_append_val(values, field.value);
		}
	}
}
