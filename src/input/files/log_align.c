/* Matches a log's kernel lines with a trace's, which shows how far apart their clocks are. */
#include "input/files/log.h"
#include "input/files/survey.h"

/* How far apart a text that occurs once may match. The log's clock drifts from the trace's. */
#define FARTHEST_UNIQUE (600 * SECOND)
/* How far apart any other text may match. dmesg -T has only whole seconds. */
#define FARTHEST (2 * SECOND)

static int by_time(const void *a, const void *b)
{
	return compare_ints((*(struct log_entry *const *)a)->ts,
			    (*(struct log_entry *const *)b)->ts);
}

static int by_value(const void *a, const void *b)
{
	return compare_ints(*(const int64_t *)a, *(const int64_t *)b);
}

static void sort_entries(void *text G_GNUC_UNUSED, void *entries, void *data G_GNUC_UNUSED)
{
	g_ptr_array_sort(entries, by_time);
}

/* Maps the first line of a message to the entries that have it, in time order. */
static GHashTable *index_texts(struct log *log)
{
	GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)g_ptr_array_unref);

	for (guint i = 0; i < log->entries->len; i++) {
		struct log_entry *entry = &g_array_index(log->entries, struct log_entry, i);

		if (entry->kernel_text < 0)
			continue;
		const char *text = entry->text + entry->kernel_text;
		g_autofree char *line = g_strstrip(g_strndup(text, strcspn(text, "\n")));

		if (!g_hash_table_contains(index, line))
			g_hash_table_insert(index, g_strdup(line), g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(index, line), entry);
	}
	g_hash_table_foreach(index, sort_entries, NULL);
	return index;
}

static int64_t time_at(const GPtrArray *entries, guint index)
{
	return ((const struct log_entry *)entries->pdata[index])->ts;
}

static guint nearest(const GPtrArray *entries, int64_t ts)
{
	guint low = 0;

	for (guint high = entries->len - 1; low < high;) {
		guint middle = low + (high - low) / 2;

		if (time_at(entries, middle) < ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low && ts - time_at(entries, low - 1) < time_at(entries, low) - ts ? low - 1 : low;
}

static int64_t time_of(const struct printk *printk, int64_t offset)
{
	return CLAMP(wrapping_add(printk->ts, offset), -FOREVER, FOREVER);
}

/*
 * The median shift between the clocks. Repeated texts may pair wrongly, so they are a last resort.
 */
static int64_t measure(GHashTable *index, const GArray *printks, int64_t offset, bool takes_repeats)
{
	g_autoptr(GArray) shifts = g_array_new(FALSE, FALSE, sizeof(int64_t));

	for (guint i = 0; i < printks->len; i++) {
		const struct printk *printk = &g_array_index(printks, struct printk, i);
		const GPtrArray *entries = g_hash_table_lookup(index, printk->text);
		int64_t ts = time_of(printk, offset);

		if (!entries || (entries->len > 1 && !takes_repeats))
			continue;
		int64_t shift = ts - time_at(entries, nearest(entries, ts));

		if (ABS(shift) <= (takes_repeats ? FARTHEST : FARTHEST_UNIQUE))
			g_array_append_val(shifts, shift);
	}
	g_array_sort(shifts, by_value);
	if (shifts->len)
		return g_array_index(shifts, int64_t, shifts->len / 2);
	return takes_repeats ? 0 : measure(index, printks, offset, true);
}

int64_t log_align(struct log *log, const GArray *printks, int64_t offset)
{
	if (!printks->len)
		return 0;
	g_autoptr(GHashTable) index = index_texts(log);
	int64_t shift = measure(index, printks, offset, false);

	for (guint i = 0; i < printks->len; i++) {
		const struct printk *printk = &g_array_index(printks, struct printk, i);
		GPtrArray *entries = g_hash_table_lookup(index, printk->text);
		int64_t ts = time_of(printk, offset) - shift;

		if (!entries || !entries->len)
			continue;
		guint at = nearest(entries, ts);

		if (ABS(time_at(entries, at) - ts) <= FARTHEST)
			((struct log_entry *)g_ptr_array_remove_index(entries, at))->is_traced =
				true;
	}
	/*
	 * Shift only a kernel log. Any other log has its own clock, and merely gets kernel lines
	 * late.
	 */
	return log->format->is_kernel_log ? shift : 0;
}
