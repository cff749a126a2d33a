/*
 * The layout of an event's bytes. Every reader packs events this one way, which is part of the
 * store format: nothing is padded and numbers are little-endian, so most events that LTTng
 * writes on x86 are in this form already.
 */
#pragma once

#include "base/bytes.h"
#include "base/words.h"

#define FIELD_MAX_DEPTH 64
#define EVENT_MAX_SIZE ((uint32_t)16 << 20)

enum field_kind {
	FIELD_UNSIGNED, /* 1, 2, 4 or 8 bytes */
	FIELD_SIGNED,
	FIELD_REAL,    /* 4 or 8 bytes */
	FIELD_STRING,  /* bytes, then a zero */
	FIELD_CHARS,   /* `size` bytes, of which those before any zero count */
	FIELD_STRUCT,  /* each child in turn */
	FIELD_ARRAY,   /* `count` times its one child */
	FIELD_LIST,    /* a 4-byte count, then that many times its one child */
	FIELD_VARIANT, /* a 4-byte index, then that child */
	FIELD_KINDS,
};

/* A name for a range of an integer's values. */
struct field_label {
	char *name;
	int64_t low, high;
};

struct field {
	char *name;
	enum field_kind kind;
	bool hex;
	bool variable; /* its size depends on the data */
	uint32_t size; /* if not variable */
	uint32_t count;
	GPtrArray *children;
	GArray *labels; /* of struct field_label, or NULL */

	/* A member starts `offset` bytes past the end of `after`, or past its structure's start. */
	const struct field *after;
	uint32_t offset;
};

/* `size` is in bytes for numbers and characters, and the element count for arrays. */
struct field *field_new(const char *name, enum field_kind kind, uint32_t size);
void field_free(struct field *field);

/* Takes `child`, which must be complete. False if the parent would pass EVENT_MAX_SIZE. */
bool field_add(struct field *parent, struct field *child);
void field_add_label(struct field *field, const char *name, int64_t low, int64_t high);

/* The bytes that hold an integer of this many bits. */
uint32_t field_size_for_bits(uint64_t bits);

static inline const struct field *field_child(const struct field *field, size_t index)
{
	return field->children->pdata[index];
}

/* Where the value that starts at `at` ends, or NULL if it does not fit before `end`. */
const uint8_t *field_end(const struct field *field, const uint8_t *at, const uint8_t *end);

static inline bool field_is_int(const struct field *field)
{
	return field->kind == FIELD_UNSIGNED || field->kind == FIELD_SIGNED;
}

static inline bool field_is_int_array(const struct field *field)
{
	return (field->kind == FIELD_ARRAY || field->kind == FIELD_LIST) &&
	       field_is_int(field_child(field, 0));
}

static inline bool field_is_text(const struct field *field)
{
	return field->kind == FIELD_STRING || field->kind == FIELD_CHARS;
}

static inline int64_t field_int(const struct field *field, const uint8_t *at)
{
	bool is_signed = field->kind == FIELD_SIGNED;

	if (field->size == 4)
		return is_signed ? (int64_t)(int32_t)load_le32(at) : (int64_t)load_le32(at);
	if (field->size == 8)
		return (int64_t)load_le64(at);
	if (field->size == 2)
		return is_signed ? (int64_t)(int16_t)load_le16(at) : (int64_t)load_le16(at);
	return is_signed ? (int64_t)(int8_t)*at : (int64_t)*at;
}

static inline struct slice field_text(const struct field *field, const uint8_t *at)
{
	const char *text = (const char *)at;

	return (struct slice){ text, field->variable ? strlen(text) : strnlen(text, field->size) };
}

/* The element count of an array or a list. Moves *at to the first element. */
uint32_t field_elements(const struct field *field, const uint8_t **at);

/* The layout as bytes for a store, and back. Decoding gives NULL for anything malformed. */
void field_encode(const struct field *field, struct bytes *out);
struct field *field_decode(struct scanner *in);
