/*
 *   chunk = column(picks), column...
 *   pick  = 0 for the next set of traits, or n to repeat the chunk's n-th
 *
 * A record's traits are its thread and its last members. Their columns hold a value for each set,
 * and the others one for each record. Records come in the order in which they end, so it is their
 * ends that are stored, each as the change from the one before. The commonest series store some
 * members as the difference from what can be expected of them, which is mostly 0.
 */
#include "store/record_codec.h"

#include "base/numbers.h"

#define BIT(type, member) (UINT64_C(1) << SLOT(type, member))
#define RECENT_BITS 12
/* Reading a call's times from its events costs a little for each event that the chunk spans. */
#define MOST_EVENTS_PER_CALL 16
/* So many CPUs and threads are told apart in a chunk of switches. */
#define REMEMBERED 256
#define VISITED_AT_ONCE 64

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
	[SERIES_DELEGATIONS] = { SLOT(delegation_record, running) + 1 },
	[SERIES_REQUESTS] = { SLOT(request_record, sent) },
	[SERIES_SPANS] = { SLOT(span_record, depth), BIT(span_record, event) },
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

static ALWAYS_INLINE bool same_traits(const int64_t *a, const int64_t *b, size_t first,
				      size_t width)
{
	int64_t differences = a[SLOT_THREAD] ^ b[SLOT_THREAD];

#pragma GCC unroll 16
	for (size_t slot = first; slot < width; slot++)
		differences |= a[slot] ^ b[slot];
	return !differences;
}

/* A switch begins where its CPU's last one ended, and its thread was away since its own did. */
struct last_switches {
	int64_t cpu_ends[REMEMBERED];
	struct {
		int64_t thread, end;
	} threads[REMEMBERED];
};

static inline int64_t end_of(const struct head *head)
{
	return wrapping_add(head->ts, dur_extent(head->dur));
}

static inline int64_t expected_dur(const struct last_switches *last, int64_t cpu, int64_t end)
{
	int64_t start = last->cpu_ends[(uint64_t)cpu % REMEMBERED];

	return start ? wrapping_sub(end, start) : 0;
}

static inline int64_t expected_away(const struct last_switches *last, const struct head *head)
{
	size_t place = (uint64_t)head->thread % REMEMBERED;

	return last->threads[place].thread == head->thread && last->threads[place].end
		       ? wrapping_sub(head->ts, last->threads[place].end)
		       : 0;
}

static inline void note_switch(struct last_switches *last, const struct switch_record *record)
{
	size_t place = (uint64_t)record->head.thread % REMEMBERED;

	last->cpu_ends[(uint64_t)record->cpu % REMEMBERED] = end_of(&record->head);
	last->threads[place].thread = record->head.thread;
	last->threads[place].end = record->away == NONE ? 0 : end_of(&record->head);
}

/* In place of the `dur` of a call whose times are its events'. */
#define FROM_EVENTS NONE

static inline bool lies_between_events(const struct syscall_record *call)
{
	return (call->head.dur | call->entry | call->exit) >= 0;
}

/* Whether a chunk's calls are so close together that their events are quick to read. */
static bool calls_are_dense(const struct syscall_record *calls, size_t count)
{
	int64_t first = INT64_MAX, last = 0;

	for (size_t i = 0; i < count; i += count / 16 + 1) {
		if (!lies_between_events(&calls[i]))
			continue;
		first = MIN(first, calls[i].entry);
		last = MAX(last, wrapping_add(calls[i].entry, calls[i].exit));
	}
	return last - first < MOST_EVENTS_PER_CALL * (int64_t)count;
}

/* A chunk on its way into columns. */
struct transposed {
	size_t count, sets;
	bool uses_events;
	struct record_visitor visitor;
	const int64_t **firsts; /* the first record with each set of traits */
	uint64_t *columns; /* one for each slot before the traits; the thread's has the picks */
};

/* Columns a power of two apart would all compete for the same lines of the cache. */
#define COLUMN_ROOM (CHUNK_RECORDS + 8)

static ALWAYS_INLINE uint64_t pick_for(enum series series, const int64_t *record, uint16_t *recent,
				       struct transposed *out)
{
	const size_t width = series_width(series), first = layouts[series].first_trait;
	uint64_t hash = (uint64_t)record[SLOT_THREAD];

#pragma GCC unroll 16
	for (size_t slot = first; slot < width; slot++)
		hash += (uint64_t)record[slot] << (slot - first + 1) * 5 % 59;

	uint16_t *pick = &recent[hash * HASH_FACTOR >> (64 - RECENT_BITS)];

	if (*pick && same_traits(out->firsts[*pick - 1], record, first, width))
		return *pick;
	out->firsts[out->sets++] = record;
	*pick = (uint16_t)out->sets;
	return 0;
}

/* Gives the members before the traits as they are stored. `previous` has those of the last. */
static ALWAYS_INLINE void reduce(enum series series, const int64_t *record, int64_t *values,
				 const int64_t *previous, bool uses_events,
				 struct last_switches *last)
{
	const struct head *head = (const void *)record;

	memcpy(values, record, layouts[series].first_trait * sizeof *values);
	values[SLOT_TS] = end_of(head);
	if (series == SERIES_SYSCALLS) {
		const struct syscall_record *call = (const void *)record;

		values[SLOT(syscall_record, entry)] = wrapping_add(call->entry, call->exit);
		if (uses_events && lies_between_events(call) && call->exit < CHUNK_RECORDS * 4) {
			values[SLOT_TS] = previous[SLOT_TS];
			values[SLOT_DUR] = FROM_EVENTS;
		}
	} else if (series == SERIES_SWITCHES) {
		const struct switch_record *turn = (const void *)record;

		values[SLOT_DUR] =
			wrapping_sub(head->dur, expected_dur(last, turn->cpu, end_of(head)));
		values[SLOT(switch_record, away)] =
			wrapping_sub(turn->away, expected_away(last, head));
		note_switch(last, turn);
	} else if (series == SERIES_STALLS) {
		const struct stall_record *stall = (const void *)record;

		values[SLOT(stall_record, worst_ts)] = wrapping_sub(stall->worst_ts, head->ts);
		values[SLOT(stall_record, lost)] = wrapping_sub(stall->lost, stall->worst_dur);
	}
}

static ALWAYS_INLINE void transpose_as(enum series series, const int64_t *record,
				       struct transposed *out)
{
	const struct layout *layout = &layouts[series];
	const size_t width = series_width(series), count = out->count;
	uint16_t recent[1 << RECENT_BITS] = { 0 };
	int64_t previous[MAX_RECORD_WIDTH] = { 0 }, values[MAX_RECORD_WIDTH];
	struct last_switches last = { 0 };
	uint64_t *columns = out->columns;

	for (size_t i = 0; i < count; i++, record += width) {
		for (size_t line = 0; line < width; line += 8)
			__builtin_prefetch(record + 16 * width + line);
		columns[SLOT_THREAD * COLUMN_ROOM + i] = pick_for(series, record, recent, out);
		reduce(series, record, values, previous, out->uses_events, &last);
#pragma GCC unroll 16
		for (size_t slot = 0; slot < layout->first_trait; slot++) {
			if (slot != SLOT_THREAD)
				columns[slot * COLUMN_ROOM + i] =
					to_code(wrapping_sub(values[slot], previous[slot]));
			if (is_rising(layout, slot))
				previous[slot] = values[slot];
		}
		if (((i + 1) % VISITED_AT_ONCE == 0 || i + 1 == count) && out->visitor.visit)
			out->visitor.visit(out->visitor.data, record - i % VISITED_AT_ONCE * width,
					   i % VISITED_AT_ONCE + 1);
	}
}

/* The commonest series get a copy each, whose loops the compiler unrolls. */
static void transpose(enum series series, const int64_t *records, struct transposed *out)
{
	if (series == SERIES_SYSCALLS)
		transpose_as(SERIES_SYSCALLS, records, out);
	else if (series == SERIES_SWITCHES)
		transpose_as(SERIES_SWITCHES, records, out);
	else if (series == SERIES_WAKEUPS)
		transpose_as(SERIES_WAKEUPS, records, out);
	else
		transpose_as(series, records, out);
}

/* A rising column starts with a value apart, so that the rest may all be the same. */
static void encode_column(struct parts *out, const uint64_t *codes, size_t count, bool rises)
{
	if (rises)
		/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): transpose() has filled it. */
		bytes_varint(&out->data, codes[0]);
	if (count > rises)
		numbers_encode(out, codes + rises, count - rises);
}

void records_encode(enum series series, const int64_t *records, size_t count, struct parts *out,
		    struct record_visitor visitor)
{
	const struct layout *layout = &layouts[series];
	g_autofree const int64_t **firsts = g_new(const int64_t *, count);
	g_autofree uint64_t *columns = g_new(uint64_t, layout->first_trait * COLUMN_ROOM);
	struct transposed all = {
		count,
		0,
		series == SERIES_SYSCALLS && calls_are_dense((const void *)records, count),
		visitor,
		firsts,
		columns
	};
	uint64_t *spare = columns + SLOT_THREAD * COLUMN_ROOM;

	g_assert(count && count <= CHUNK_RECORDS);
	transpose(series, records, &all);
	numbers_encode(out, spare, count);
	for (size_t slot = 0; slot < series_width(series); slot++) {
		if (!is_trait(layout, slot)) {
			encode_column(out, columns + slot * COLUMN_ROOM, count,
				      is_rising(layout, slot));
			continue;
		}
		for (size_t i = 0; i < all.sets; i++)
			spare[i] = to_code(firsts[i][slot]);
		numbers_encode(out, spare, all.sets);
	}
}

/* Gives each record's set of traits, and the number of sets, or 0 if the column is malformed. */
static size_t decode_picks(struct scanner *in, uint64_t *picks, size_t count)
{
	size_t sets = 0;

	if (!numbers_decode(in, picks, count))
		return 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t pick = picks[i];

		if (pick > sets)
			return 0;
		picks[i] = pick ? pick - 1 : sets;
		sets += !pick;
	}
	return sets;
}

/* Passes over the column if `codes` is NULL. */
static bool decode_column(struct scanner *in, uint64_t *codes, size_t count, bool rises)
{
	uint64_t first = rises ? scan_varint(in) : 0;

	if (codes)
		codes[0] = first;
	return count == rises || numbers_decode(in, codes ? codes + rises : NULL, count - rises);
}

static void spread(const uint64_t *codes, size_t count, bool rises, int64_t *value, size_t stride)
{
	const int64_t carry = rises ? -1 : 0;
	int64_t last = 0;

	for (size_t i = 0; i < count; i++)
		value[i * stride] = last = wrapping_add(last & carry, from_code(codes[i]));
}

/* The members that restoring the times and those in `slots` takes. */
static uint64_t slots_to_restore(enum series series, uint64_t slots)
{
	slots |= slot_bit(SLOT_TS) | slot_bit(SLOT_DUR);
	if (series == SERIES_SYSCALLS)
		return slots | BIT(syscall_record, entry) | BIT(syscall_record, exit);
	if (series == SERIES_SWITCHES)
		return slots | slot_bit(SLOT_THREAD) | BIT(switch_record, away) |
		       BIT(switch_record, cpu);
	if (series == SERIES_STALLS)
		return slots | BIT(stall_record, lost) | BIT(stall_record, worst_ts) |
		       BIT(stall_record, worst_dur);
	return slots;
}

static inline void end_to_start(struct head *head)
{
	head->ts = wrapping_sub(head->ts, dur_extent(head->dur));
}

static inline void restore_call(struct syscall_record *call, struct event_times times)
{
	int64_t last = call->entry;

	call->entry = wrapping_sub(last, call->exit);
	if (call->head.dur != FROM_EVENTS) {
		end_to_start(&call->head);
		return;
	}
	call->head.ts = times.of(times.data, call->entry);
	call->head.dur = wrapping_sub(times.of(times.data, last), call->head.ts);
}

static inline void restore_switch(struct switch_record *turn, struct last_switches *last)
{
	turn->head.dur = wrapping_add(turn->head.dur, expected_dur(last, turn->cpu, turn->head.ts));
	end_to_start(&turn->head);
	turn->away = wrapping_add(turn->away, expected_away(last, &turn->head));
	note_switch(last, turn);
}

static inline void restore_stall(struct stall_record *stall)
{
	end_to_start(&stall->head);
	stall->worst_ts = wrapping_add(stall->worst_ts, stall->head.ts);
	stall->lost = wrapping_add(stall->lost, stall->worst_dur);
}

/* Undoes reduce(). False if a time makes no sense. */
static bool restore(enum series series, int64_t *record, size_t count, struct event_times times)
{
	const size_t width = series_width(series);
	struct last_switches last = { 0 };
	uint64_t greatest = 0;

	for (size_t i = 0; i < count; i++, record += width) {
		if (series == SERIES_SYSCALLS)
			restore_call((void *)record, times);
		else if (series == SERIES_SWITCHES)
			restore_switch((void *)record, &last);
		else if (series == SERIES_STALLS)
			restore_stall((void *)record);
		else
			end_to_start((void *)record);
		greatest = MAX(greatest, (uint64_t)record[SLOT_TS]);
		greatest = MAX(greatest, (uint64_t)dur_extent(record[SLOT_DUR]));
	}
	return greatest <= FOREVER;
}

bool records_decode(enum series series, struct scanner *in, uint64_t slots, int64_t *records,
		    size_t count, struct event_times times)
{
	const struct layout *layout = &layouts[series];
	const size_t width = series_width(series);
	uint64_t picks[CHUNK_RECORDS], codes[CHUNK_RECORDS];
	size_t sets = count <= CHUNK_RECORDS ? decode_picks(in, picks, count) : 0;

	slots = slots_to_restore(series, slots);
	for (size_t slot = 0; slot < width && sets; slot++) {
		bool is_wanted = slots & slot_bit(slot), of_sets = is_trait(layout, slot);
		bool rises = !of_sets && is_rising(layout, slot);

		if (!decode_column(in, is_wanted ? codes : NULL, of_sets ? sets : count, rises))
			return false;
		if (is_wanted && !of_sets)
			spread(codes, count, rises, records + slot, width);
		for (size_t i = 0; is_wanted && of_sets && i < count; i++)
			records[i * width + slot] = from_code(codes[picks[i]]);
	}
	return sets && !in->bad && restore(series, records, count, times);
}
