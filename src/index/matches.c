#include "index/matches.h"

#include "base/intmap.h"
#include "dialect/packets.h"

#define MAX_SIGHTINGS 131072

/* One segment on one host. */
struct sighting {
	uint64_t key;
	int64_t first_sent, first_received, last_received;
	uint32_t host;
	uint16_t sends, receipts;
};

struct matches {
	GArray *sightings;
	struct intmap places;
	uint64_t mask; /* every host keeps the keys that have none of these bits */
};

struct matches *matches_new(void)
{
	struct matches *matches = g_new0(struct matches, 1);

	matches->sightings = g_array_new(FALSE, TRUE, sizeof(struct sighting));
	return matches;
}

static struct sighting *sighting_at(const struct matches *matches, guint index)
{
	return &g_array_index(matches->sightings, struct sighting, index);
}

static void halve(struct matches *matches)
{
	guint kept = 0;

	matches->mask = (matches->mask | 1) << 1;
	intmap_clear(&matches->places);
	for (guint i = 0; i < matches->sightings->len; i++) {
		struct sighting sighting = *sighting_at(matches, i);

		if (sighting.key & matches->mask)
			continue;
		*sighting_at(matches, kept++) = sighting;
		intmap_set(&matches->places, hash_step(sighting.host, sighting.key), kept);
	}
	g_array_set_size(matches->sightings, kept);
}

void matches_add(struct matches *matches, uint32_t host, const struct event *event, bool is_sent)
{
	uint64_t key = packet_keys(event).segment;

	if (matches->sightings->len >= MAX_SIGHTINGS)
		halve(matches);
	if (!key || key & matches->mask)
		return;

	guint place = (guint)intmap_get(&matches->places, hash_step(host, key));

	if (!place) {
		g_array_append_vals(matches->sightings, &(struct sighting){ key, .host = host }, 1);
		intmap_set(&matches->places, hash_step(host, key), place = matches->sightings->len);
	}

	struct sighting *sighting = sighting_at(matches, place - 1);
	uint16_t *count = is_sent ? &sighting->sends : &sighting->receipts;

	if (!*count)
		*(is_sent ? &sighting->first_sent : &sighting->first_received) = event->ts;
	if (!is_sent)
		sighting->last_received = event->ts;
	if (*count < UINT16_MAX)
		++*count;
}

static int compare_keys(const void *a, const void *b)
{
	uint64_t left = ((const struct sighting *)a)->key,
		 right = ((const struct sighting *)b)->key;

	return (left > right) - (left < right);
}

/* If some copies went unseen, only the last receipt is sure to follow the first sending. */
static void pair_up(GArray *pairs, const struct sighting *same, size_t count)
{
	for (const struct sighting *from = same; from < same + count; from++)
		for (const struct sighting *to = same;
		     to < same + count && from->sends && !from->receipts; to++) {
			struct match_pair pair = { from->host, to->host, from->first_sent,
						   to->receipts == from->sends ? to->first_received
									       : to->last_received,
						   MIN(from->sends, to->receipts) };

			if (to->receipts)
				g_array_append_val(pairs, pair);
		}
}

GArray *matches_finish(struct matches *matches)
{
	GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct match_pair));

	intmap_clear(&matches->places);
	g_array_sort(matches->sightings, compare_keys);
	for (guint first = 0, end = 0; first < matches->sightings->len; first = end) {
		while (end < matches->sightings->len &&
		       sighting_at(matches, end)->key == sighting_at(matches, first)->key)
			end++;
		pair_up(pairs, sighting_at(matches, first), end - first);
	}
	g_array_unref(matches->sightings);
	g_free(matches);
	return pairs;
}
