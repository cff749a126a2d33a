#include "base/spelling.h"

#include "base/words.h"

#define LONGEST 40

/* How many letters must be added, dropped, changed or swapped with their neighbour. */
static size_t distance(struct slice a, struct slice b)
{
	size_t cost[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= a.len; i++)
		for (size_t j = 0; j <= b.len; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					 cost[i - 1][j - 1] + (g_ascii_tolower(a.text[i - 1]) !=
							       g_ascii_tolower(b.text[j - 1])));
			if (i > 1 && j > 1 && a.text[i - 1] == b.text[j - 2] &&
			    a.text[i - 2] == b.text[j - 1])
				cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	return cost[a.len][b.len];
}

char *spelling_hint(const char *typed, const char *words)
{
	struct slice own = slice_of(typed), best = { 0 };
	size_t least = MAX(own.len / 3, 1) * 2 + 1;

	for (struct slice word; own.len <= LONGEST && next_word(&words, &word);) {
		size_t shared = MIN(own.len, word.len);
		size_t score = word.len <= LONGEST ? 2 * distance(own, word) : least;

		/*
		 * "duration" for "dur", or "disk" for "disk_requests", comes after any slip of one
		 * key.
		 */
		if (shared >= 3 && g_ascii_strncasecmp(own.text, word.text, shared) == 0)
			score = MIN(score, MIN(3, least - 1 + (best.text != NULL)));
		if (score < least) {
			least = score;
			best = word;
		}
	}
	return best.text ? g_strdup_printf(" (did you mean '%.*s'?)", (int)best.len, best.text)
			 : g_strdup("");
}
