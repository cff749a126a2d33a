/* Disk requests that were slow by any disk's standard, folded by disk. */
#include "analysis/findings/finder.h"
#include "analysis/thresholds.h"
#include "base/units.h"
#include "query/table.h"

struct disk {
	struct repeats repeats;
	struct disk_record slowest;
};

static void report(struct search *search, const struct disk *disk,
		   const struct counter_row *counter)
{
	const struct disk_record *request = &disk->slowest;
	const char *path = store_name_or(search->store, request->path, NULL);
	GString *text = g_string_new("A ");

	if (request->bytes)
		g_string_append_printf(text, "%s ", format_bytes(request->bytes).text);
	g_string_append_printf(text, "%s on disk %s took %s",
			       disk_op_names[CLAMP(request->op, 0, DISK_OTHER)],
			       store_string_or(search->store, counter->subject, "?"),
			       format_duration(request->head.dur).text);
	if (request->head.thread)
		thread_describe(g_string_append(text, ", for "), search->store,
				request->head.thread);
	if (path)
		g_string_append_printf(text, " (%s)", path);
	append_repeats(text, &disk->repeats);
	search_add(search, finding_from(FINDING_SLOW_DISK, &disk->repeats, 3), text);
}

static void find(struct search *search)
{
	const struct catalog *catalog = search->store->catalog;
	size_t count = catalog_count(catalog, ROWS_COUNTERS);
	g_autofree struct disk *disks = g_new0(struct disk, count);
	struct scan scan = scan_within(search->scan);

	scan.min_dur = thresholds.slow_disk;
	scan.threads = search->scan->threads;
	scan.host = search->scan->host;

	struct cursor *cursor =
		cursor_open(search->store, table_named("disk_requests"), &scan, NULL);

	for (const struct disk_record *request; (request = (const void *)cursor_next(cursor));) {
		if ((uint64_t)request->counter >= count)
			continue;

		struct disk *disk = &disks[request->counter];

		repeats_add(&disk->repeats,
			    &(struct episode_record){ request->head, .cpu = NO_CPU });
		if (request->head.dur > disk->slowest.head.dur)
			disk->slowest = *request;
	}
	cursor_close(cursor, NULL);
	for (size_t i = 0; i < count; i++)
		if (disks[i].repeats.count)
			report(search, &disks[i], catalog_row(catalog, ROWS_COUNTERS, (int64_t)i));
}

const struct finder finder_slow_disks = { .search = find };
