#include "event/block.h"

#include "base/numbers.h"

#define HEADS_BYTES ((size_t)384 << 10)
#define GUESSED_CPUS 16
#define BATCH 64
/* The buffer was last read by another core, so its lines are asked for this far ahead. */
#define LEAD 512

/* What is staged begins with this. The heads follow. */
struct staged_block {
	uint32_t count, heads;
	int64_t times[BLOCK_EVENTS];
	uint16_t picks[BLOCK_EVENTS];
};

/* An event that repeats no earlier one. Its bytes follow, padded to 8. */
struct staged_head {
	int64_t skew;
	uint32_t class, thread;
	uint32_t size;
	int16_t cpu;
	uint16_t pick;
};

enum head_column {
	HEAD_CLASS,
	HEAD_CPU,
	HEAD_THREAD,
	HEAD_SIZE,
	HEAD_SKEW,
	HEAD_COLUMNS
};

static size_t staged_size(uint32_t size)
{
	return sizeof(struct staged_head) + (((size_t)size + 7) & ~(size_t)7);
}

/* Of its head and three words of its bytes, which tell most events apart at a fixed cost. */
static inline size_t hash_event(const struct event *event, uint32_t thread)
{
	uint64_t hash = ((uint64_t)thread << 32 | event->class->id) * 9 + (uint32_t)event->cpu;

	if (G_LIKELY(event->size >= sizeof(uint64_t))) {
		size_t last = event->size - sizeof(uint64_t);

		hash = hash * 513 + load_le64(event->data);
		hash = hash * 33 + load_le64(event->data + last / 2);
		hash = hash * 129 + load_le64(event->data + last);
	} else if (event->size) {
		hash = hash * 513 + event->data[0];
	}
	return (size_t)((hash ^ hash >> 32) * HASH_FACTOR >> (64 - BLOCK_RECENT_BITS));
}

static inline bool repeats(const struct event *event, uint32_t thread,
			   const struct staged_head *head)
{
	return head->class == event->class->id && head->thread == thread &&
	       head->size == event->size && head->cpu == event->cpu && head->skew == event->skew &&
	       memcmp(head + 1, event->data, event->size) == 0;
}

/* Returns where it is. */
static NEVER_INLINE uint32_t add_head(struct block_builder *builder, const struct event *event,
				      uint32_t thread)
{
	size_t offset = builder->staged.len, size = staged_size(event->size);
	struct staged_head *head = (void *)bytes_reserve(&builder->staged, size);

	*head = (struct staged_head){
		event->skew, event->class->id,    thread,
		event->size, (int16_t)event->cpu, (uint16_t)++builder->heads
	};
	__builtin_prefetch((uint8_t *)head + LEAD, 1);
	memcpy(head + 1, event->data, event->size);
	builder->staged.len += size;
	builder->threads |= UINT64_C(1) << thread % 64;
	return (uint32_t)offset;
}

/* Each loop does one step for all, so that the processor can await several misses at once. */
static void add_batch(struct block_builder *builder, const struct event *events,
		      const uint32_t *threads, size_t count)
{
	struct staged_block *block = (void *)builder->staged.data;
	uint16_t hashes[BATCH];

	for (size_t i = 0, at = builder->count; i < count; i++, at++) {
		hashes[i] = (uint16_t)hash_event(&events[i], threads[i]);
		__builtin_prefetch((const uint8_t *)block + builder->recent[hashes[i]]);
		__builtin_prefetch(block->times + at + BATCH, 1);
		block->times[at] = events[i].ts;
	}
	for (size_t i = 0, at = builder->count; i < count; i++, at++) {
		uint32_t *last = &builder->recent[hashes[i]];
		const struct staged_head *head = (const void *)((const uint8_t *)block + *last);

		if (*last && repeats(&events[i], threads[i], head)) {
			block->picks[at] = head->pick;
			continue;
		}
		block->picks[at] = 0;
		*last = add_head(builder, &events[i], threads[i]);
		block = (void *)builder->staged.data;
	}
	builder->count += (uint32_t)count;
}

NEVER_INLINE size_t block_add(struct block_builder *builder, const struct event *events,
			      const uint32_t *threads, size_t count)
{
	if (!builder->staged.len)
		bytes_commit(&builder->staged,
			     bytes_reserve(&builder->staged, sizeof(struct staged_block)) +
				     sizeof(struct staged_block));
	if (builder->staged.len >= sizeof(struct staged_block) + HEADS_BYTES)
		return 0;
	count = MIN(MIN(count, BATCH), BLOCK_EVENTS - builder->count);
	add_batch(builder, events, threads, count);
	return count;
}

struct bytes block_take(struct block_builder *builder, struct bytes spare)
{
	struct bytes staged = builder->staged;
	struct staged_block *block = (void *)staged.data;

	block->count = builder->count;
	block->heads = builder->heads;
	memset(builder, 0, sizeof *builder);
	builder->staged = spare;
	return staged;
}

static const struct staged_head *head_after(const struct staged_head *head)
{
	return (const void *)((const uint8_t *)head + staged_size(head->size));
}

/* A CPU's events come in cycles, such as a syscall's entry and its exit. Heads count from 1. */
struct guesser {
	uint32_t latest[GUESSED_CPUS];
	uint32_t followers[]; /* by head */
};

static struct guesser *guesser_new(size_t heads)
{
	return g_malloc0(sizeof(struct guesser) + (heads + 1) * sizeof(uint32_t));
}

static inline uint32_t guess(const struct guesser *guesser, size_t cpu)
{
	return guesser->followers[guesser->latest[cpu]];
}

static inline void learn(struct guesser *guesser, size_t cpu, uint32_t head)
{
	guesser->followers[guesser->latest[cpu]] = head;
	guesser->latest[cpu] = head;
}

static void encode_picks(const struct staged_block *block, const uint64_t *cpus, uint64_t *picks,
			 struct parts *out)
{
	g_autofree struct guesser *guesser = guesser_new(block->heads);

	for (uint32_t i = 0, used = 0; i < block->count; i++) {
		/* These are hard to predict, so no branch depends on them. */
		uint32_t is_new = !block->picks[i],
			 head = block->picks[i] + is_new * (used += is_new);
		uint32_t cpu = cpus[head - 1] % GUESSED_CPUS;
		uint32_t pick = guess(guesser, cpu) == head ? 1 + cpu : GUESSED_CPUS + head;

		picks[i] = pick & (is_new - 1);
		learn(guesser, cpu, head);
	}
	numbers_encode(out, picks, block->count);
}

static void list_heads(const struct staged_block *block, uint64_t *columns)
{
	const struct staged_head *head = (const void *)(block + 1);
	const size_t count = block->heads;

	for (size_t i = 0; i < count; i++, head = head_after(head)) {
		__builtin_prefetch((const uint8_t *)head + LEAD);
		columns[HEAD_CLASS * count + i] = head->class;
		columns[HEAD_CPU * count + i] = (uint32_t)(head->cpu + 1);
		columns[HEAD_THREAD * count + i] = head->thread;
		columns[HEAD_SIZE * count + i] = head->size;
		columns[HEAD_SKEW * count + i] = zigzag(head->skew);
	}
}

void block_encode(const struct bytes *staged, struct parts *out)
{
	const struct staged_block *block = (const void *)staged->data;
	const struct staged_head *head = (const void *)(block + 1);
	const size_t heads = block->heads;
	g_autofree uint64_t *numbers = g_new(uint64_t, block->count);
	g_autofree uint64_t *columns = g_new(uint64_t, heads * HEAD_COLUMNS);

	bytes_varint(&out->data, 0);
	bytes_varint(&out->data, block->count);
	bytes_varint(&out->data, heads);
	numbers[0] = (uint64_t)block->times[0];
	for (size_t i = 1; i < block->count; i++)
		numbers[i] = (uint64_t)(block->times[i] - block->times[i - 1]);
	numbers_encode(out, numbers, block->count);
	list_heads(block, columns);
	encode_picks(block, columns + HEAD_CPU * heads, numbers, out);
	for (size_t column = 0; column < HEAD_COLUMNS; column++)
		numbers_encode(out, columns + column * heads, heads);
	for (size_t i = 0; i < heads; i++, head = head_after(head))
		bytes_append(&out->data, head + 1, head->size);
}

static bool make_room(struct block *block, uint64_t count, uint64_t heads)
{
	if (count > BLOCK_MAX_EVENTS || heads > count || !heads)
		return false;
	block->count = (size_t)count;
	block->times = g_renew(uint64_t, block->times, block->count);
	block->picks = g_renew(uint64_t, block->picks, block->count);
	block->heads = g_renew(struct block_entry, block->heads, (size_t)heads);
	return true;
}

static bool add_up_times(struct block *block)
{
	uint64_t ts = 0;

	for (size_t i = 0; i < block->count; i++) {
		if (block->times[i] > FOREVER - ts)
			return false;
		block->times[i] = ts += block->times[i];
	}
	return true;
}

/* Turns picks into places among the heads. */
static bool resolve_picks(struct block *block, const uint64_t *cpus, size_t heads)
{
	g_autofree struct guesser *guesser = guesser_new(heads);
	uint64_t used = 0;

	for (size_t i = 0; i < block->count; i++) {
		uint64_t pick = block->picks[i];
		uint64_t head = pick > GUESSED_CPUS ? pick - GUESSED_CPUS
				: pick              ? guess(guesser, pick - 1)
						    : ++used;

		if (!head || head > MIN(used, heads))
			return false;
		learn(guesser, cpus[head - 1] % GUESSED_CPUS, (uint32_t)head);
		block->picks[i] = head - 1;
	}
	return used == heads;
}

/* `columns` has one value of each head_column, `stride` apart. */
static struct block_entry entry_of(const uint64_t *columns, size_t stride, struct scanner *bodies)
{
	uint64_t size = columns[HEAD_SIZE * stride];

	return (struct block_entry){ { .skew = unzigzag(columns[HEAD_SKEW * stride]),
				       .cpu = (int32_t)MIN(columns[HEAD_CPU * stride], MAX_CPUS) -
					      1,
				       .size = (uint32_t)size,
				       .data = scan_bytes(bodies, size) },
				     (uint32_t)columns[HEAD_CLASS * stride],
				     (uint32_t)columns[HEAD_THREAD * stride] };
}

/* Gives the count of heads, or 0. */
static size_t decode_times(struct scanner *in, struct block *block)
{
	uint64_t count = scan_varint(in), heads = scan_varint(in);

	return make_room(block, count, heads) && numbers_decode(in, block->times, block->count) &&
			       add_up_times(block)
		       ? (size_t)heads
		       : 0;
}

static bool decode_columns(struct scanner *in, struct block *block)
{
	size_t heads = decode_times(in, block);

	if (!heads || !numbers_decode(in, block->picks, block->count))
		return false;

	g_autofree uint64_t *columns = g_new(uint64_t, heads * HEAD_COLUMNS);

	for (size_t column = 0; column < HEAD_COLUMNS; column++)
		if (!numbers_decode(in, columns + column * heads, heads))
			return false;
	for (size_t i = 0; i < heads; i++)
		block->heads[i] = entry_of(columns + i, heads, in);
	return !in->bad && resolve_picks(block, columns + HEAD_CPU * heads, heads);
}

static bool decode_varints(struct scanner *in, uint64_t count, struct block *block)
{
	struct scanner times = scan_counted(in), picks = scan_counted(in), heads = scan_counted(in);
	uint64_t used = 0;

	if (!make_room(block, count, count))
		return false;
	for (size_t i = 0; i < block->count; i++) {
		uint64_t pick = scan_varint(&picks);

		if (pick > used)
			return false;
		block->times[i] = scan_varint(&times);
		block->picks[i] = pick ? pick - 1 : used;
		if (pick)
			continue;

		uint64_t class = scan_varint(&heads), columns[HEAD_COLUMNS] = { class / 2 };

		for (size_t column = HEAD_CPU; column < HEAD_SKEW + class % 2; column++)
			columns[column] = scan_varint(&heads);
		block->heads[used++] = entry_of(columns, 1, in);
	}
	return !in->bad && !times.bad && !picks.bad && !heads.bad && add_up_times(block);
}

bool block_decode(const uint8_t *data, size_t len, struct block *block)
{
	struct scanner in = scanner_over(data, len);
	uint64_t count = scan_varint(&in);

	return count ? decode_varints(&in, count, block) : decode_columns(&in, block);
}

bool block_decode_times(const uint8_t *data, size_t len, struct block *block)
{
	struct scanner in = scanner_over(data, len);

	return !scan_varint(&in) && decode_times(&in, block);
}

void block_clear(struct block *block)
{
	g_free(block->times);
	g_free(block->picks);
	g_free(block->heads);
	*block = (struct block){ 0 };
}
