#include "store/lane_sorter.h"

#include <stdlib.h>

#define PILE_BYTES ((size_t)900 << 10)

struct piled {
	int64_t lane, start;
	size_t offset, len;
};

bool lane_pile_add(struct lane_pile *pile, int64_t lane, int64_t start, struct scanner chunk)
{
	struct piled piled = { lane, start, pile->data.len, (size_t)(chunk.end - chunk.at) };

	bytes_append(&pile->chunks, &piled, sizeof piled);
	bytes_append(&pile->data, chunk.at, piled.len);
	return pile->data.len >= PILE_BYTES;
}

static int compare_piled(const void *left, const void *right)
{
	const struct piled *a = left, *b = right;

	return a->lane != b->lane ? compare_ints(a->lane, b->lane)
				  : compare_ints((int64_t)a->offset, (int64_t)b->offset);
}

void lane_pile_empty(struct lane_pile *pile, lane_taker take, void *context)
{
	struct piled *all = (void *)pile->chunks.data;
	size_t count = pile->chunks.len / sizeof *all;

	if (count)
		qsort(all, count, sizeof *all, compare_piled);
	for (size_t i = 0; i < count; i++)
		take(context, all[i].lane, all[i].start,
		     scanner_over(pile->data.data + all[i].offset, all[i].len));
	pile->chunks.len = pile->data.len = 0;
}

void lane_pile_clear(struct lane_pile *pile)
{
	bytes_clear(&pile->chunks);
	bytes_clear(&pile->data);
}
