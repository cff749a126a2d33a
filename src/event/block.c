#include "event/block.h"

#define RECENT_BITS 11

/* How an event waits to be encoded: this, and then its bytes, padded with zeros to 8. */
struct staged_event {
	int64_t ts;
	int64_t skew;
	uint32_t class, thread;
	int32_t cpu;
	uint32_t size;
};

static size_t staged_size(uint32_t size)
{
	return sizeof(struct staged_event) + (((size_t)size + 7) & ~(size_t)7);
}

NEVER_INLINE void block_stage(struct bytes *staged, const struct event *events,
			      const uint32_t *threads, size_t count)
{
	size_t room = 0;

	for (size_t i = 0; i < count; i++)
		room += staged_size(events[i].size);

	uint8_t *at = bytes_reserve(staged, room);

	staged->len += room;
	for (const struct event *event = events; count--; event++, threads++) {
		struct staged_event *head = (struct staged_event *)(void *)at;

		__builtin_prefetch(at + STAGING_LEAD, 1);
		at += staged_size(event->size);
		store_le64(at - sizeof(uint64_t), 0);
		*head = (struct staged_event){ event->ts, event->skew, event->class->id,
					       *threads,  event->cpu,  event->size };
		memcpy(head + 1, event->data, event->size);
	}
}

/* The last event with some hash: where it is staged, and which of the block's heads it is. */
struct recent {
	uint32_t offset, pick;
};

/* Of its head and three words of its bytes, which tell most events apart at a fixed cost. */
static size_t hash_event(const struct staged_event *event)
{
	const uint8_t *last = (const uint8_t *)event + staged_size(event->size) - sizeof(uint64_t);
	const uint8_t *first = MIN((const uint8_t *)(event + 1), last);
	uint64_t hash = ((uint64_t)event->thread << 32 | event->class) * 9 + (uint32_t)event->cpu;

	hash = hash * 513 + load_le64(first);
	hash = hash * 33 + load_le64(first + (size_t)(last - first) / 2);
	return (size_t)((hash * 129 + load_le64(last)) * HASH_FACTOR >> (64 - RECENT_BITS));
}

/* Events are a few words long, for which a call to memcmp() costs more than this loop. */
static bool repeats(const struct staged_event *event, const struct staged_event *earlier)
{
	const uint8_t *own = (const uint8_t *)event, *other = (const uint8_t *)earlier;
	size_t at = staged_size(event->size) - sizeof(uint64_t);

	if (event->size != earlier->size)
		return false;
	while (at && load_le64(own + at) == load_le64(other + at))
		at -= sizeof(uint64_t);
	return !at;
}

static void put_head(struct block_encoder *encoder, const struct staged_event *event)
{
	uint8_t *head = bytes_reserve(&encoder->heads, 5 * VARINT_MAX);

	head = put_varint(head, (uint64_t)event->class * 2 + (event->skew != 0));
	head = put_varint(head, (uint32_t)(event->cpu + 1));
	head = put_varint(head, event->thread);
	head = put_varint(head, event->size);
	if (event->skew)
		head = put_varint(head, zigzag(event->skew));
	bytes_commit(&encoder->heads, head);
	bytes_append(&encoder->bodies, event + 1, event->size);
}

static const struct staged_event *staged_at(const struct bytes *staged, size_t offset)
{
	return (const struct staged_event *)(const void *)(staged->data + offset);
}

void block_encode(struct block_encoder *encoder, const struct bytes *staged, struct bytes *out)
{
	struct recent recent[1 << RECENT_BITS] = { 0 };
	size_t room = staged->len / sizeof(struct staged_event) * VARINT_MAX;
	uint32_t count = 0, heads = 0;
	int64_t ts = 0;

	encoder->times.len = encoder->picks.len = encoder->heads.len = encoder->bodies.len = 0;
	uint8_t *times = bytes_reserve(&encoder->times, room),
		*picks = bytes_reserve(&encoder->picks, room);

	for (size_t offset = 0; offset < staged->len; count++) {
		const struct staged_event *event = staged_at(staged, offset);
		struct recent *last = &recent[hash_event(event)];

		__builtin_prefetch((const uint8_t *)event + STAGING_LEAD);
		times = put_long_varint(times, (uint64_t)(event->ts - ts));
		if (last->pick && repeats(event, staged_at(staged, last->offset))) {
			picks = put_long_varint(picks, last->pick);
		} else {
			*picks++ = 0;
			*last = (struct recent){ (uint32_t)offset, ++heads };
			put_head(encoder, event);
		}
		ts = event->ts;
		offset += staged_size(event->size);
	}
	bytes_varint(out, count);
	bytes_counted(out, encoder->times.data, (size_t)(times - encoder->times.data));
	bytes_counted(out, encoder->picks.data, (size_t)(picks - encoder->picks.data));
	bytes_counted(out, encoder->heads.data, encoder->heads.len);
	bytes_append(out, encoder->bodies.data, encoder->bodies.len);
}

void block_encoder_clear(struct block_encoder *encoder)
{
	bytes_clear(&encoder->times);
	bytes_clear(&encoder->picks);
	bytes_clear(&encoder->heads);
	bytes_clear(&encoder->bodies);
}

static bool decode_head(struct scanner *heads, struct scanner *bodies, struct block_entry *entry)
{
	uint64_t class = scan_varint(heads);
	uint64_t cpu = scan_varint(heads);
	uint64_t thread = scan_varint(heads);
	uint64_t size = scan_varint(heads);

	entry->class = (uint32_t)(class / 2);
	entry->thread = (uint32_t)thread;
	entry->event = (struct event){
		.skew = class % 2 ? unzigzag(scan_varint(heads)) : 0,
		.cpu = (int32_t)MIN(cpu, MAX_CPUS) - 1,
		.size = (uint32_t)size,
		.data = scan_bytes(bodies, size),
	};
	return !heads->bad && !bodies->bad;
}

bool block_decode(const uint8_t *data, size_t len, GArray *entries)
{
	struct scanner in = scanner_over(data, len);
	uint64_t count = scan_varint(&in);
	struct scanner times = scan_counted(&in), picks = scan_counted(&in),
		       heads = scan_counted(&in);
	size_t first_count = 0;
	int64_t ts = 0;

	if (in.bad || count > MIN((uint64_t)(times.end - times.at), BLOCK_MAX_EVENTS))
		return false;
	g_autofree guint *firsts = g_new(guint, count + 1);
	struct block_entry *all = (void *)g_array_set_size(entries, (guint)count)->data;

	for (guint i = 0; i < count; i++) {
		uint64_t step = scan_varint(&times), pick = scan_varint(&picks);

		if (pick > first_count || step > (uint64_t)(FOREVER - ts) ||
		    (!pick && !decode_head(&heads, &in, &all[i])))
			return false;
		if (pick)
			all[i] = all[firsts[pick - 1]];
		else
			firsts[first_count++] = i;
		ts += (int64_t)step;
		all[i].event.ts = ts;
	}
	return !times.bad && !picks.bad;
}
