#include "event/block.h"

void block_finish(struct block_builder *block, struct bytes *out)
{
	bytes_reserve(out, block_size(block) + 4 * VARINT_MAX);
	bytes_varint(out, block->count);
	bytes_counted(out, block->heads.data, block->heads.len);
	bytes_counted(out, block->times.data, block->times.len);
	bytes_append(out, block->bodies.data, block->bodies.len);
	block->heads.len = block->times.len = block->bodies.len = 0;
	block->count = 0;
	block->last_ts = 0;
}

void block_builder_clear(struct block_builder *block)
{
	bytes_clear(&block->heads);
	bytes_clear(&block->times);
	bytes_clear(&block->bodies);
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
	struct scanner heads = scan_counted(&in);
	struct scanner times = scan_counted(&in);
	int64_t ts = 0;

	if (in.bad || count > (uint64_t)(times.end - times.at))
		return false;
	g_array_set_size(entries, (guint)count);
	for (guint i = 0; i < count; i++) {
		struct block_entry *entry = &g_array_index(entries, struct block_entry, i);
		uint64_t step = scan_varint(&times);

		if (!decode_head(&heads, &in, entry) || step > (uint64_t)(FOREVER - ts))
			return false;
		ts += (int64_t)step;
		entry->event.ts = ts;
	}
	return !times.bad;
}
