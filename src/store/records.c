#include "store/records.h"

#define WIDTH(type) (sizeof(struct type) / sizeof(int64_t))
#define BIT(type, member) (UINT64_C(1) << SLOT(type, member))

static const struct {
	size_t width;
	uint64_t rising; /* columns that are stored as the change from the previous record */
} layouts[SERIES_COUNT] = {
	[SERIES_SYSCALLS] = { WIDTH(syscall_record), BIT(syscall_record, entry) },
	[SERIES_SWITCHES] = { WIDTH(switch_record), 0 },
	[SERIES_WAKEUPS] = { WIDTH(wakeup_record), 0 },
	[SERIES_IRQS] = { WIDTH(irq_record), 0 },
	[SERIES_FILE_OPS] = { WIDTH(syscall_record), BIT(syscall_record, entry) },
	[SERIES_SOCKETS] = { WIDTH(socket_record), 0 },
	[SERIES_DISK] = { WIDTH(disk_record), 0 },
	[SERIES_COUNTERS] = { WIDTH(counter_record), BIT(counter_record, value) },
	[SERIES_MESSAGES] = { WIDTH(message_record), 0 },
};

G_STATIC_ASSERT(WIDTH(syscall_record) <= MAX_RECORD_WIDTH);

size_t series_width(enum series series)
{
	return layouts[series].width;
}

/* All ones if the column holds changes, so that it can mask the previous value. */
static uint64_t carry_mask(enum series series, size_t slot)
{
	uint64_t rising = layouts[series].rising | slot_bit(SLOT_TS) | slot_bit(SLOT_ID);

	return rising & slot_bit(slot) ? UINT64_MAX : 0;
}

/* A value is zigzag(value) + 1, which wraps to 0 for NONE and so keeps it short. A column of
 * equal values holds just one. */
static uint8_t *encode_column(uint8_t *out, const int64_t *value, size_t width, size_t count,
			      uint64_t carry)
{
	uint64_t previous = 0;
	size_t same = 1;

	while (same < count && value[same * width] == *value)
		same++;
	if (same == count && !carry)
		return put_varint(out, zigzag(*value) + 1);
	for (size_t i = 0; i < count && !carry; i++)
		out = put_varint(out, zigzag(value[i * width]) + 1);
	for (size_t i = 0; i < count && carry; i++) {
		out = put_varint(out, zigzag((int64_t)((uint64_t)value[i * width] - previous)) + 1);
		previous = (uint64_t)value[i * width];
	}
	return out;
}

void records_encode(enum series series, const int64_t *records, size_t count, struct bytes *out)
{
	size_t width = series_width(series);

	for (size_t slot = 0; slot < width; slot++) {
		uint8_t *start = bytes_reserve(out, count * VARINT_MAX + sizeof(uint32_t));
		uint8_t *end = encode_column(start + sizeof(uint32_t), records + slot, width, count,
					     carry_mask(series, slot));
		uint32_t len = GUINT32_TO_LE((uint32_t)((size_t)(end - start) - sizeof len));

		memcpy(start, &len, sizeof len);
		bytes_commit(out, end);
	}
}

static bool decode_column(struct scanner in, int64_t *value, size_t width, size_t count,
			  uint64_t carry)
{
	uint64_t previous = 0;

	for (size_t i = 0; i < count; i++, value += width) {
		previous += (uint64_t)unzigzag(scan_varint(&in) - 1);
		*value = (int64_t)previous;
		if (G_UNLIKELY(in.at == in.end) && !i && !carry) {
			while (++i < count)
				value[i * width] = *value;
		}
		previous &= carry;
	}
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
	size_t width = series_width(series);

	slots |= slot_bit(SLOT_TS) | slot_bit(SLOT_DUR);
	for (size_t slot = 0; slot < width; slot++) {
		const uint8_t *prefix = scan_bytes(in, sizeof(uint32_t));
		const uint8_t *column = prefix ? scan_bytes(in, load_le32(prefix)) : NULL;

		if (!column)
			return false;
		if ((slots & slot_bit(slot)) &&
		    !decode_column(scanner_over(column, load_le32(prefix)), records + slot, width,
				   count, carry_mask(series, slot)))
			return false;
	}
	return times_are_sane(records, width, count);
}
