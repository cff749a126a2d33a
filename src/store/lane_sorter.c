#include "store/lane_sorter.h"

#include <stdlib.h>

#define PILE_BYTES ((size_t)900 << 10)

struct piled {
	int64_t lane, start;
	size_t offset, len;
};

bool lane_sorter_add(struct lane_sorter *sorter, int64_t lane, int64_t start, struct scanner chunk)
{
	struct piled piled = { lane, start, sorter->data.len, (size_t)(chunk.end - chunk.at) };

	bytes_append(&sorter->chunks, &piled, sizeof piled);
	bytes_append(&sorter->data, chunk.at, piled.len);
	return sorter->data.len >= PILE_BYTES;
}

static int compare_piled(const void *left, const void *right)
{
	const struct piled *a = left, *b = right;

	return a->lane != b->lane ? compare_ints(a->lane, b->lane)
				  : compare_ints((int64_t)a->offset, (int64_t)b->offset);
}

void lane_sorter_empty(struct lane_sorter *sorter, lane_taker take, void *context)
{
	struct piled *all = (void *)sorter->chunks.data;
	size_t count = sorter->chunks.len / sizeof *all;

	if (count)
		qsort(all, count, sizeof *all, compare_piled);
	for (size_t i = 0; i < count; i++)
		take(context, all[i].lane, all[i].start,
		     scanner_over(sorter->data.data + all[i].offset, all[i].len));
	sorter->chunks.len = sorter->data.len = 0;
}

void lane_sorter_clear(struct lane_sorter *sorter)
{
	bytes_clear(&sorter->chunks);
	bytes_clear(&sorter->data);
}
