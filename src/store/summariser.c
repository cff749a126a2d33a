#include "store/summariser.h"

#include "base/quantiles.h"

/* With more, a summary would take much memory and save little, so it is given up. */
#define MOST_QUANTILES 2000
#define MOST_GROUPS 4096
#define INDEX_BITS 13

struct group {
	int64_t keys[MAX_SUMMARY_KEYS];
	struct head member;
	int64_t greatest, count;
	int64_t sums[MAX_SUMMARY_MEASURES];
	struct quantiles quantiles[MAX_SUMMARY_MEASURES];

	/* Most syscalls neither fail nor leave the CPU, so one figure says all. They wait here. */
	struct quantiles plain_calls;
	int64_t plain_sum;
};

struct groups {
	GArray *list;                    /* NULL if it is not made */
	uint16_t index[1 << INDEX_BITS]; /* places in that, from 1, by open addressing */
};

struct summariser {
	GMutex lock;
	struct summary_row row;
	struct groups kinds[SUMMARY_KINDS];
};

static void group_clear(void *data)
{
	for (size_t i = 0; i < MAX_SUMMARY_MEASURES; i++)
		quantiles_clear(&((struct group *)data)->quantiles[i]);
	quantiles_clear(&((struct group *)data)->plain_calls);
}

struct summariser *summariser_new(enum series series, int64_t stretch)
{
	struct summariser *summariser = NULL;

	for (size_t kind = 0; kind < SUMMARY_KINDS; kind++) {
		if (summary_kinds[kind].series != series)
			continue;
		if (!summariser) {
			summariser = g_new0(struct summariser, 1);
			summariser->row =
				(struct summary_row){ .stretch = stretch, .first_ts = INT64_MAX };
			g_mutex_init(&summariser->lock);
		}
		summariser->kinds[kind].list = g_array_new(FALSE, TRUE, sizeof(struct group));
		g_array_set_clear_func(summariser->kinds[kind].list, group_clear);
	}
	return summariser;
}

void summariser_free(struct summariser *summariser)
{
	if (!summariser)
		return;
	for (size_t kind = 0; kind < SUMMARY_KINDS; kind++)
		g_clear_pointer(&summariser->kinds[kind].list, g_array_unref);
	g_mutex_clear(&summariser->lock);
	g_free(summariser);
}

static NEVER_INLINE struct group *add_group(GArray *list, const struct summary_kind *kind,
					    const int64_t *record)
{
	if (list->len >= (kind->columns[0] ? MOST_QUANTILES / kind->measure_count : MOST_GROUPS))
		return NULL;
	g_array_set_size(list, list->len + 1);

	struct group *group = &g_array_index(list, struct group, list->len - 1);

	for (size_t i = 0; i < kind->key_count; i++)
		group->keys[i] = record[kind->keys[i]];
	group->greatest = NONE;
	group->member.ts = INT64_MAX;
	return group;
}

/* NULL if there are too many. */
static ALWAYS_INLINE struct group *
find_group(struct groups *groups, const struct summary_kind *kind, const int64_t *record)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < kind->key_count; i++)
		hash = (hash + (uint64_t)record[kind->keys[i]]) * HASH_FACTOR;
	for (size_t at = hash >> (64 - INDEX_BITS);; at = (at + 1) % G_N_ELEMENTS(groups->index)) {
		if (G_UNLIKELY(!groups->index[at])) {
			groups->index[at] = (uint16_t)(groups->list->len + 1);
			return add_group(groups->list, kind, record);
		}

		struct group *group =
			&g_array_index(groups->list, struct group, groups->index[at] - 1);
		int64_t differences = 0;

		for (size_t i = 0; i < kind->key_count; i++)
			differences |= group->keys[i] ^ record[kind->keys[i]];
		if (!differences)
			return group;
	}
}

static inline bool is_plain_call(const struct syscall_record *call)
{
	return call->head.dur >= 0 && !(call->ready | call->blocked | call->error);
}

/* Each kind gets a copy of this, whose loops the compiler unrolls. */
static ALWAYS_INLINE void add_records(struct summariser *summariser, enum summary_id id,
				      const int64_t *record, size_t count)
{
	const struct summary_kind *kind = &summary_kinds[id];
	struct groups *groups = &summariser->kinds[id];
	int64_t cells[MAX_SUMMARY_MEASURES] = { 0 };

	for (; groups->list && count--; record += series_width(kind->series)) {
		if (!summary_measure(id, record, cells))
			continue;

		struct group *group = find_group(groups, kind, record);

		if (!group) {
			g_clear_pointer(&groups->list, g_array_unref);
			return;
		}
		group->count++;
		if (outranks_member(cells[0], record[SLOT_TS], group->greatest, group->member.ts)) {
			group->greatest = cells[0];
			group->member = *(const struct head *)record;
		}
		if (id == SUMMARY_SYSCALLS && is_plain_call((const void *)record)) {
			group->plain_sum = wrapping_add(group->plain_sum, cells[0]);
			quantiles_add(&group->plain_calls, cells[0]);
			continue;
		}
#pragma GCC unroll 8
		for (size_t i = 0; i < kind->measure_count; i++) {
			if (cells[i] == NONE)
				continue;
			group->sums[i] = wrapping_add(group->sums[i], cells[i]);
			if (kind->columns[0])
				quantiles_add(&group->quantiles[i], cells[i]);
		}
	}
}

void summariser_add(struct summariser *summariser, const int64_t *records, size_t count,
		    const struct chunk_row *chunk)
{
	struct summary_row *row = &summariser->row;

	g_mutex_lock(&summariser->lock);
	row->first_ts = MIN(row->first_ts, chunk->first_ts);
	row->end = MAX(row->end, chunk->end);
#pragma GCC unroll 8
	for (enum summary_id kind = 0; kind < SUMMARY_KINDS; kind++)
		add_records(summariser, kind, records, count);
	g_mutex_unlock(&summariser->lock);
}

static int compare_groups(const void *a, const void *b)
{
	return memcmp(((const struct group *)a)->keys, ((const struct group *)b)->keys,
		      sizeof(int64_t[MAX_SUMMARY_KEYS]));
}

/* Each measure of a plain call is its duration or 0. */
static void add_plain_calls(struct group *group, struct bytes *scratch)
{
	const struct syscall_record sample = { .head.dur = 1 };
	int64_t cells[MAX_SUMMARY_MEASURES];

	summary_measure(SUMMARY_SYSCALLS, (const void *)&sample, cells);
	scratch->len = 0;
	quantiles_encode(&group->plain_calls, scratch);
	for (size_t i = 0; i < MAX_SUMMARY_MEASURES; i++) {
		struct scanner durations = scanner_over(scratch->data, scratch->len);

		group->sums[i] = wrapping_add(group->sums[i], cells[i] * group->plain_sum);
		if (cells[i])
			quantiles_merge(&group->quantiles[i], &durations);
		else
			quantiles_add_zeros(&group->quantiles[i], group->plain_calls.count);
	}
}

static void encode_group(struct group *group, const struct summary_kind *kind,
			 struct bytes *scratch, struct bytes *out)
{
	if (group->plain_calls.count)
		add_plain_calls(group, scratch);
	for (size_t i = 0; i < kind->key_count; i++)
		bytes_varint(out, to_code(group->keys[i]));
	if (kind->columns[0]) {
		bytes_varint(out, to_code(group->member.ts));
		bytes_varint(out, to_code(group->member.dur));
		bytes_varint(out, to_code(group->member.thread));
	}
	bytes_varint(out, (uint64_t)group->count);
	for (size_t i = 0; i < kind->measure_count; i++) {
		bytes_varint(out, zigzag(group->sums[i]));
		if (!kind->columns[0])
			continue;
		scratch->len = 0;
		quantiles_encode(&group->quantiles[i], scratch);
		bytes_counted(out, scratch->data, scratch->len);
	}
}

bool summariser_encode(struct summariser *summariser, enum summary_id kind, struct bytes *out,
		       struct summary_row *row)
{
	GArray *list = summariser->kinds[kind].list;
	struct bytes scratch = { 0 };

	if (!list)
		return false;
	g_array_sort(list, compare_groups);
	for (guint i = 0; i < list->len; i++)
		encode_group(&g_array_index(list, struct group, i), &summary_kinds[kind], &scratch,
			     out);
	bytes_clear(&scratch);
	*row = summariser->row;
	row->kind = kind;
	return true;
}
