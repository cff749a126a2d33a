#include "input/files/log_align.h"

#include "input/files/survey.h"

/* How far apart a text that occurs once may match. The log's clock drifts from the trace's. */
#define FARTHEST_UNIQUE (600 * SECOND)
/* How far apart any other text may match. dmesg -T has only whole seconds. */
#define FARTHEST (2 * SECOND)
#define MOST_SHIFTS 65536

static int by_value(const void *a, const void *b)
{
	return compare_ints(*(const int64_t *)a, *(const int64_t *)b);
}

static void sort_times(void *text G_GNUC_UNUSED, void *times, void *data G_GNUC_UNUSED)
{
	g_array_sort(times, by_value);
}

/* NULL unless the trace still has a line with the entry's text. */
static GArray *times_for(const struct alignment *alignment, const struct log_entry *entry)
{
	const char *text = g_hash_table_size(alignment->times) && entry->ts != NONE
				   ? log_kernel_text(entry)
				   : NULL;
	g_autofree char *line = text ? g_strstrip(g_strndup(text, strcspn(text, "\n"))) : NULL;
	GArray *times = line ? g_hash_table_lookup(alignment->times, line) : NULL;

	return times && times->len ? times : NULL;
}

static guint nearest(const GArray *times, int64_t ts)
{
	const int64_t *all = (const void *)times->data;
	guint low = 0;

	for (guint high = times->len - 1; low < high;) {
		guint middle = low + (high - low) / 2;

		if (all[middle] < ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low && ts - all[low - 1] < all[low] - ts ? low - 1 : low;
}

/* The median shift. A repeated text may pair wrongly, so such texts are a last resort. */
static int64_t measure(const struct alignment *alignment, const struct log *log)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) unique = g_array_new(FALSE, FALSE, sizeof(int64_t));
	g_autoptr(GArray) close = g_array_new(FALSE, FALSE, sizeof(int64_t));
	struct log_cursor cursor = log_cursor_new(log);

	for (const struct log_entry *entry; (entry = log_next(&cursor));) {
		const GArray *times = times_for(alignment, entry);
		int64_t shift =
			times ? g_array_index(times, int64_t, nearest(times, entry->ts)) - entry->ts
			      : FOREVER;
		gsize place = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, times));

		if (ABS(shift) <= FARTHEST && close->len < MOST_SHIFTS)
			g_array_append_val(close, shift);
		if (place) {
			g_array_index(unique, int64_t, place - 1) = FOREVER;
		} else if (times) {
			shift = times->len == 1 && ABS(shift) <= FARTHEST_UNIQUE ? shift : FOREVER;
			g_hash_table_insert(
				seen, (void *)times,
				GSIZE_TO_POINTER(g_array_append_val(unique, shift)->len));
		}
	}
	g_array_sort(unique, by_value);
	g_array_sort(close, by_value);
	while (unique->len && g_array_index(unique, int64_t, unique->len - 1) == FOREVER)
		g_array_set_size(unique, unique->len - 1);

	const GArray *shifts = unique->len ? unique : close;

	return shifts->len ? g_array_index(shifts, int64_t, shifts->len / 2) : 0;
}

struct alignment log_align(const struct log *log, const GArray *printks, int64_t offset)
{
	struct alignment alignment = { g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
							     (GDestroyNotify)g_array_unref) };

	for (guint i = 0; printks && i < printks->len; i++) {
		const struct printk *printk = &g_array_index(printks, struct printk, i);
		int64_t ts = CLAMP(wrapping_add(printk->ts, offset), -FOREVER, FOREVER);

		if (!g_hash_table_contains(alignment.times, printk->text))
			g_hash_table_insert(alignment.times, printk->text,
					    g_array_new(FALSE, FALSE, sizeof ts));
		g_array_append_val((GArray *)g_hash_table_lookup(alignment.times, printk->text),
				   ts);
	}
	g_hash_table_foreach(alignment.times, sort_times, NULL);
	if (g_hash_table_size(alignment.times))
		alignment.shift = measure(&alignment, log);
	return alignment;
}

void alignment_clear(struct alignment *alignment)
{
	g_hash_table_unref(alignment->times);
}

bool alignment_take(struct alignment *alignment, const struct log_entry *entry)
{
	GArray *times = times_for(alignment, entry);
	guint at = times ? nearest(times, entry->ts + alignment->shift) : 0;

	if (!times ||
	    ABS(g_array_index(times, int64_t, at) - entry->ts - alignment->shift) > FARTHEST)
		return false;
	g_array_remove_index(times, at);
	return true;
}
