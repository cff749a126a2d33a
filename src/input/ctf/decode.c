#include "input/ctf/decode.h"

/* Limits the steps for one event. Its size is no limit, since empty structures take no bytes. */
#define MAX_WORK ((size_t)EVENT_MAX_SIZE)

static enum decode_status decode_step(struct decoder *decoder, const struct step *step);

void decoder_prepare(struct decoder *decoder, const struct plan *plan)
{
	if (decoder->register_count > plan->registers)
		return;
	g_free(decoder->registers);
	decoder->register_count = plan->registers + 1U;
	decoder->registers = g_new0(uint64_t, decoder->register_count);
}

void decoder_clear(struct decoder *decoder)
{
	g_free(decoder->registers);
	bytes_clear(&decoder->out);
}

static bool has_bits(const struct decoder *decoder, uint64_t bits)
{
	return bits <= decoder->end - decoder->at;
}

static uint64_t read_bits(const uint8_t *at, unsigned skip, uint32_t bits, bool is_big)
{
	uint64_t word = load_le64(at);

	if (is_big) {
		word = GUINT64_SWAP_LE_BE(word) << skip | (uint64_t)at[8] >> (8 - skip);
		return word >> (64 - bits);
	}
	if (skip)
		word = word >> skip | (uint64_t)at[8] << (64 - skip);
	return word << (64 - bits) >> (64 - bits);
}

static inline void keep_number(struct decoder *decoder, const struct step *step, uint64_t value,
			       uint32_t bits)
{
	if (step->is_signed) {
		uint64_t sign = UINT64_C(1) << (bits - 1);

		value = (value ^ sign) - sign;
	}
	decoder->registers[step->saves] = value;
	if (step->role) {
		decoder->roles[step->role] = value;
		decoder->role_bits[step->role] = (uint8_t)bits;
	}
	if (step->role == ROLE_CLOCK)
		decoder->clock = advance_clock(decoder->clock, value, bits);
	bytes_little(&decoder->out, value, step->size);
}

/* LEB128. Bits beyond the first 64 are dropped. */
static NEVER_INLINE enum decode_status decode_varint(struct decoder *decoder,
						     const struct step *step)
{
	uint64_t value = 0;
	uint32_t bits = 0;

	for (uint8_t byte = 0x80; byte & 0x80; decoder->at += 8, bits = MIN(bits + 7, 64)) {
		if (!has_bits(decoder, 8))
			return DECODE_SHORT;
		byte = *decoder_byte(decoder);
		value |= bits < 64 ? (uint64_t)(byte & 0x7f) << bits : 0;
	}
	keep_number(decoder, step, value, bits);
	return DECODE_OK;
}

static inline enum decode_status decode_number(struct decoder *decoder, const struct step *step)
{
	if (G_UNLIKELY(step->type->is_varint))
		return decode_varint(decoder, step);
	if (!has_bits(decoder, step->bits))
		return DECODE_SHORT;
	uint64_t value =
		read_bits(decoder_byte(decoder), decoder->at % 8, step->bits, step->is_big);

	decoder->at += step->bits;
	keep_number(decoder, step, step->type->is_boolean ? value != 0 : value, step->bits);
	return DECODE_OK;
}

/* Moves past `len` bytes, and keeps the first `kept`. */
static enum decode_status copy_bytes(struct decoder *decoder, uint64_t len, size_t kept)
{
	if (decoder->out.len + kept > EVENT_MAX_SIZE)
		return DECODE_TOO_LONG;
	bytes_append(&decoder->out, decoder_byte(decoder), kept);
	decoder->at += len * 8;
	return DECODE_OK;
}

static enum decode_status decode_string(struct decoder *decoder)
{
	size_t left = (size_t)(decoder->end - decoder->at) / 8;
	size_t len = strnlen((const char *)decoder_byte(decoder), left);

	return len == left ? DECODE_SHORT : copy_bytes(decoder, len + 1, len + 1);
}

static enum decode_status decode_chars(struct decoder *decoder, const struct step *step,
				       uint64_t len)
{
	if (!has_bits(decoder, len * 8))
		return DECODE_SHORT;
	if (!step->needs)
		return copy_bytes(decoder, len, (size_t)len);
	enum decode_status status =
		copy_bytes(decoder, len, strnlen((const char *)decoder_byte(decoder), (size_t)len));

	bytes_little(&decoder->out, 0, 1);
	return status;
}

static enum decode_status decode_repeat(struct decoder *decoder, const struct step *step)
{
	const struct step *element = step->children[0];
	uint64_t count = step->needs ? decoder->registers[step->needs] : step->length;
	enum decode_status status = DECODE_OK;

	if (count > EVENT_MAX_SIZE)
		return DECODE_TOO_LONG;
	if (step->kind == STEP_CHARS)
		return decode_chars(decoder, step, count);
	if (step->needs)
		bytes_little(&decoder->out, count, sizeof(uint32_t));
	if (element->is_verbatim && decoder->at % 8 == 0) {
		uint64_t len = count * element->size;

		return has_bits(decoder, len * 8) ? copy_bytes(decoder, len, (size_t)len)
						  : DECODE_SHORT;
	}
	for (; count && status == DECODE_OK; count--) {
		uint64_t done = decoder->at + decoder->out.len;

		status = decode_step(decoder, element);
		if (decoder->at + decoder->out.len == done)
			break; /* the remaining elements are empty too, and there may be millions */
	}
	return status;
}

static bool chooses(const struct choice *choice, uint64_t value, bool is_signed)
{
	if (is_signed)
		return (int64_t)value >= choice->low && (int64_t)value <= choice->high;
	return value >= (uint64_t)choice->low && value <= (uint64_t)choice->high;
}

static enum decode_status decode_variant(struct decoder *decoder, const struct step *step)
{
	for (uint32_t i = 0; i < step->choice_count; i++)
		if (chooses(&step->choices[i], decoder->registers[step->needs], step->is_signed)) {
			bytes_little(&decoder->out, step->choices[i].option, sizeof(uint32_t));
			return decode_step(decoder, step->children[step->choices[i].option]);
		}
	return DECODE_BAD;
}

static enum decode_status decode_optional(struct decoder *decoder, const struct step *step)
{
	bool is_there = false;

	for (uint32_t i = 0; i < step->choice_count; i++)
		is_there |= chooses(&step->choices[i], decoder->registers[step->needs],
				    step->is_signed);
	bytes_little(&decoder->out, is_there, sizeof(uint32_t));
	return is_there ? decode_step(decoder, step->children[0]) : DECODE_OK;
}

static enum decode_status decode_step(struct decoder *decoder, const struct step *step)
{
	uint64_t padding = (0 - decoder->at) & (step->align - 1);
	enum decode_status status = DECODE_OK;

	if (!has_bits(decoder, padding))
		return DECODE_SHORT;
	if (++decoder->work > MAX_WORK || decoder->out.len > EVENT_MAX_SIZE - DECODE_PADDING)
		return DECODE_TOO_LONG;
	decoder->at += padding;
	switch (step->kind) {
	case STEP_NUMBER:
		return decode_number(decoder, step);
	case STEP_STRING:
		return decode_string(decoder);
	case STEP_OPTIONAL:
		return decode_optional(decoder, step);
	case STEP_VARIANT:
		return decode_variant(decoder, step);
	case STEP_STRUCT:
		for (uint32_t i = 0; i < step->child_count && status == DECODE_OK; i++)
			status = decode_step(decoder, step->children[i]);
		return status;
	default:
		return decode_repeat(decoder, step);
	}
}

enum decode_status decode_scope(struct decoder *decoder, const struct step *scope)
{
	return scope ? decode_step(decoder, scope) : DECODE_OK;
}

enum decode_status decode_fields(struct decoder *decoder, const struct event_plan *plan,
				 struct event *event)
{
	enum decode_status status = DECODE_OK;

	decoder->out.len = decoder->work = 0;
	bytes_reserve(&decoder->out, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(plan->scopes) && status == DECODE_OK; i++)
		status = decode_scope(decoder, plan->scopes[i]);
	event->data = decoder->out.data;
	event->size = (uint32_t)decoder->out.len;
	return status;
}
