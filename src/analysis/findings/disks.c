/* Disk requests that were slow by any disk's standard, folded by disk. */
#include "analysis/findings/finder.h"
#include "analysis/thresholds.h"
#include "base/units.h"
#include "tables/list.h"

struct disk {
	struct fold fold;
	struct disk_record slowest;
};

static void report(struct survey *survey, const struct disk *disk,
		   const struct counter_row *counter)
{
	const struct disk_record *request = &disk->slowest;
	const char *path = store_name_or(survey->store, request->path, NULL);
	GString *text = g_string_new("A ");

	if (request->bytes)
		g_string_append_printf(text, "%s ", format_bytes(request->bytes).text);
	g_string_append_printf(text, "%s on disk %s took %s",
			       disk_op_names[CLAMP(request->op, 0, DISK_OTHER)],
			       store_string_or(survey->store, counter->subject, "?"),
			       format_duration(request->head.dur).text);
	if (request->head.thread)
		thread_describe(g_string_append(text, ", for "), survey->store,
				request->head.thread);
	if (path)
		g_string_append_printf(text, " (%s)", path);
	append_repeats(text, &disk->fold);
	survey_add(survey, finding_from(FINDING_SLOW_DISK, &disk->fold, 3), text);
}

static void search(struct survey *survey)
{
	const struct catalog *catalog = survey->store->catalog;
	size_t count = catalog_count(catalog, ROWS_COUNTERS);
	g_autofree struct disk *disks = g_new0(struct disk, count);
	struct scan scan = scan_within(survey->scan);

	scan.min_dur = thresholds.slow_disk;
	scan.threads = survey->scan->threads;
	scan.host = survey->scan->host;

	struct cursor *cursor = cursor_open(survey->store, &table_disk_requests, &scan, NULL);

	for (const struct disk_record *request; (request = (const void *)cursor_next(cursor));) {
		if ((uint64_t)request->counter >= count)
			continue;

		struct disk *disk = &disks[request->counter];

		fold_add(&disk->fold, &(struct episode_record){ request->head, .cpu = NO_CPU });
		if (request->head.dur > disk->slowest.head.dur)
			disk->slowest = *request;
	}
	cursor_close(cursor, NULL);
	for (size_t i = 0; i < count; i++)
		if (disks[i].fold.count)
			report(survey, &disks[i], catalog_row(catalog, ROWS_COUNTERS, (int64_t)i));
}

const struct finder finder_slow_disks = { .search = search };
