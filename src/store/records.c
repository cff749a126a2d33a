/*
 *   chunk  = column(picks), column...
 *   column = length (4 bytes), value...
 *   pick   = 0 for the next set of traits, or n to repeat the chunk's n-th
 *
 * A record's traits are its thread and its last members. Their columns hold a value for each set,
 * and the others one for each record. A column of equal values holds just one.
 */
#include "store/records.h"

#define BIT(type, member) (UINT64_C(1) << SLOT(type, member))
#define RECENT_BITS 11

static const struct layout {
	size_t first_trait;
	uint64_t rising; /* columns that are stored as the change from the previous record */
} layouts[SERIES_COUNT] = {
	[SERIES_SYSCALLS] = { SLOT(syscall_record, name), BIT(syscall_record, entry) },
	[SERIES_SWITCHES] = { SLOT(switch_record, cpu) },
	[SERIES_WAKEUPS] = { SLOT(wakeup_record, cpu) },
	[SERIES_IRQS] = { SLOT(irq_record, cpu) },
	[SERIES_FILE_OPS] = { SLOT(syscall_record, name), BIT(syscall_record, entry) },
	[SERIES_SOCKETS] = { SLOT(socket_record, fd) },
	[SERIES_DISK] = { SLOT(disk_record, device) },
	[SERIES_COUNTERS] = { SLOT(counter_record, host), BIT(counter_record, value) },
	[SERIES_MESSAGES] = { SLOT(message_record, host) },
	[SERIES_EPISODES] = { SLOT(episode_record, kind) },
	[SERIES_LINKS] = { SLOT(link_record, peer) },
	[SERIES_CLUES] = { SLOT(clue_record, cause) },
	[SERIES_STALLS] = { SLOT(stall_record, cause) },
	[SERIES_VM_EXITS] = { SLOT(vm_exit_record, vcpu) },
	[SERIES_CALLS] = { SLOT(call_record, depth) },
	[SERIES_STACKS] = { SLOT(stack_record, event) },
	[SERIES_ALLOCATIONS] = { SLOT(allocation_record, bytes), BIT(allocation_record, address) },
};

G_STATIC_ASSERT(sizeof(struct syscall_record) <= MAX_RECORD_WIDTH * sizeof(int64_t));

static bool is_trait(const struct layout *layout, size_t slot)
{
	return slot == SLOT_THREAD || slot >= layout->first_trait;
}

static bool is_rising(const struct layout *layout, size_t slot)
{
	return (layout->rising | slot_bit(SLOT_TS) | slot_bit(SLOT_ID)) & slot_bit(slot);
}

static uint8_t *begin_column(struct bytes *out, size_t count)
{
	return bytes_reserve(out, count * VARINT_MAX + sizeof(uint32_t)) + sizeof(uint32_t);
}

static void end_column(struct bytes *out, const uint8_t *end)
{
	uint8_t *start = out->data + out->len;
	uint32_t len = GUINT32_TO_LE((uint32_t)((size_t)(end - start) - sizeof len));

	memcpy(start, &len, sizeof len);
	bytes_commit(out, end);
}

static ALWAYS_INLINE bool same_traits(const int64_t *a, const int64_t *b, size_t first,
				      size_t width)
{
	int64_t differences = a[SLOT_THREAD] ^ b[SLOT_THREAD];

#pragma GCC unroll 16
	for (size_t slot = first; slot < width; slot++)
		differences |= a[slot] ^ b[slot];
	return !differences;
}

/* Puts the first record with each set of traits in `firsts`, and gives their count. */
static ALWAYS_INLINE size_t encode_picks_of(enum series series, const int64_t *record, size_t count,
					    const int64_t **firsts, struct bytes *out)
{
	const size_t width = series_width(series), first = layouts[series].first_trait;
	uint16_t recent[1 << RECENT_BITS] = { 0 }, sets = 0;
	uint8_t *at = begin_column(out, count);

	for (; count--; record += width) {
		uint64_t hash = (uint64_t)record[SLOT_THREAD];

		__builtin_prefetch(record + 8 * width);
#pragma GCC unroll 16
		for (size_t slot = first; slot < width; slot++)
			hash = hash * 9 + (uint64_t)record[slot];
		uint16_t *pick = &recent[hash * HASH_FACTOR >> (64 - RECENT_BITS)];

		if (*pick && same_traits(firsts[*pick - 1], record, first, width)) {
			at = put_long_varint(at, *pick);
		} else {
			*at++ = 0;
			firsts[sets++] = record;
			*pick = sets;
		}
	}
	end_column(out, at);
	return sets;
}

/* The commonest series get a copy each, whose loops the compiler unrolls. */
static size_t encode_picks(enum series series, const int64_t *records, size_t count,
			   const int64_t **firsts, struct bytes *out)
{
	if (series == SERIES_SYSCALLS)
		return encode_picks_of(SERIES_SYSCALLS, records, count, firsts, out);
	if (series == SERIES_SWITCHES)
		return encode_picks_of(SERIES_SWITCHES, records, count, firsts, out);
	return encode_picks_of(series, records, count, firsts, out);
}

/* Every `stride`-th value, up to `end`. */
struct column {
	const int64_t *at, *end;
	size_t stride;
};

static uint8_t *encode_plain(uint8_t *out, struct column column, bool is_long)
{
	const int64_t *other = column.at;

	while (other < column.end && *other == *column.at)
		other += column.stride;
	if (other >= column.end)
		return put_varint(out, to_code(*column.at));
	for (; is_long && column.at < column.end; column.at += column.stride)
		out = put_long_varint(out, to_code(*column.at));
	for (; column.at < column.end; column.at += column.stride)
		out = put_varint(out, to_code(*column.at));
	return out;
}

static uint8_t *encode_rising(uint8_t *out, struct column column, bool is_long)
{
	int64_t previous = 0;

	for (; is_long && column.at < column.end; previous = *column.at, column.at += column.stride)
		out = put_long_varint(out, to_code(wrapping_sub(*column.at, previous)));
	for (; column.at < column.end; previous = *column.at, column.at += column.stride)
		out = put_varint(out, to_code(wrapping_sub(*column.at, previous)));
	return out;
}

void records_encode(enum series series, const int64_t *records, size_t count, struct bytes *out)
{
	const struct layout *layout = &layouts[series];
	const size_t width = series_width(series);
	const int64_t *firsts[CHUNK_RECORDS];
	int64_t traits[CHUNK_RECORDS];

	g_assert(count && count <= CHUNK_RECORDS);
	size_t sets = encode_picks(series, records, count, firsts, out);

	for (size_t slot = 0; slot < width; slot++) {
		struct column column = { records + slot, records + count * width, width };
		uint8_t *at = begin_column(out, count);

		if (is_trait(layout, slot)) {
			for (size_t i = 0; i < sets; i++)
				traits[i] = firsts[i][slot];
			column = (struct column){ traits, traits + sets, 1 };
		}
		end_column(out, !is_trait(layout, slot) && is_rising(layout, slot)
					? encode_rising(at, column, slot == SLOT_TS)
					: encode_plain(at, column, slot == SLOT_DUR));
	}
}

static struct scanner scan_column(struct scanner *in)
{
	const uint8_t *prefix = scan_bytes(in, sizeof(uint32_t));
	const uint8_t *column = prefix ? scan_bytes(in, load_le32(prefix)) : NULL;

	return scanner_over(column, column ? load_le32(prefix) : 0);
}

/* Gives each record's set of traits, and the number of sets, or 0 if the column is malformed. */
static size_t decode_picks(struct scanner in, uint16_t *picks, size_t count)
{
	size_t sets = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t pick = scan_varint(&in);

		if (pick > sets)
			return 0;
		picks[i] = (uint16_t)(pick ? pick - 1 : sets);
		sets += !pick;
	}
	return in.bad || in.at != in.end ? 0 : sets;
}

static bool decode_column(struct scanner in, int64_t *value, size_t stride, size_t count,
			  bool rises)
{
	const int64_t carry = rises ? -1 : 0;
	int64_t last = *value = from_code(scan_varint(&in));

	if (in.at == in.end && !rises) {
		for (size_t i = 1; i < count; i++)
			value[i * stride] = last;
		return !in.bad;
	}
	for (size_t i = 1; i < count; i++)
		value[i * stride] = last = wrapping_add(last & carry, from_code(scan_varint(&in)));
	return !in.bad && in.at == in.end;
}

static bool times_are_sane(const int64_t *record, size_t width, size_t count)
{
	for (size_t i = 0; i < count; i++, record += width)
		if (record[SLOT_TS] < 0 || record[SLOT_TS] > FOREVER ||
		    dur_extent(record[SLOT_DUR]) > FOREVER)
			return false;
	return true;
}

bool records_decode(enum series series, struct scanner *in, uint64_t slots, int64_t *records,
		    size_t count)
{
	const struct layout *layout = &layouts[series];
	const size_t width = series_width(series);
	uint16_t picks[CHUNK_RECORDS];
	int64_t traits[CHUNK_RECORDS];
	size_t sets = count <= CHUNK_RECORDS ? decode_picks(scan_column(in), picks, count) : 0;
	bool good = sets > 0;

	slots |= slot_bit(SLOT_TS) | slot_bit(SLOT_DUR);
	for (size_t slot = 0; slot < width && good; slot++) {
		struct scanner column = scan_column(in);

		if (!(slots & slot_bit(slot)))
			continue;
		if (!is_trait(layout, slot)) {
			good = decode_column(column, records + slot, width, count,
					     is_rising(layout, slot));
			continue;
		}
		good = decode_column(column, traits, 1, sets, false);
		for (size_t i = 0; i < count; i++)
			records[i * width + slot] = traits[picks[i]];
	}
	return good && !in->bad && times_are_sane(records, width, count);
}
