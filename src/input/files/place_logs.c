#include "input/files/place_logs.h"

#include "input/files/log_align.h"

#include <sys/stat.h>

/* What one log has of one host. */
struct placed {
	struct recording *recording;
	const struct landmark *host;
	int64_t offset;
};

static void choose_zone(struct gathering *g)
{
	if (g->options->files.timezone)
		g->zone = g_time_zone_new_identifier(g->options->files.timezone);
	g->zone_origin = "as in another log";
	for (guint i = 0; !g->zone && i < g->logs->len; i++) {
		const struct log *log = g->logs->pdata[i];

		if (log->offset != NONE)
			g->zone = g_time_zone_new_offset((int32_t)(log->offset / SECOND));
	}
	if (g->zone)
		return;
	g->zone = g_time_zone_new_local();
	g->zone_origin = "as on this machine";
}

void logs_read(struct gathering *g, const GPtrArray *files)
{
	for (guint i = 0; i < files->len; i++) {
		const struct found_file *file = files->pdata[i];
		g_autoptr(GError) cause = NULL;
		struct log *log = file->format->read_log
					  ? log_read(file->path, file->format, g->spool,
						     g->intake->progress, &cause)
					  : NULL;

		if (log)
			g_ptr_array_add(g->logs, log);
		else if (cause)
			leave_out(g, cause);
	}
	choose_zone(g);
}

/* Any time that a trace or a log states with its year, or NONE. */
static int64_t find_date(const struct gathering *g)
{
	for (guint i = 0; i < g->landmarks->len; i++) {
		const struct landmark *landmark = g->landmarks->pdata[i];

		if (landmark->clock_offset)
			return wrapping_add(landmark->clock_offset, landmark->first);
	}
	for (guint i = 0; i < g->recordings->len; i++) {
		const struct recording *recording = g->recordings->pdata[i];

		if (recording->clock_offset)
			return recording->clock_offset + recording->first;
	}
	for (guint i = 0; i < g->logs->len; i++)
		if (((const struct log *)g->logs->pdata[i])->dated != NONE)
			return ((const struct log *)g->logs->pdata[i])->dated;
	return NONE;
}

void logs_settle(struct gathering *g)
{
	int64_t date = find_date(g);

	for (guint i = 0; i < g->logs->len; i++) {
		struct log *log = g->logs->pdata[i];
		int64_t near = log->dated == NONE ? date : log->dated;
		bool is_guessed = near == NONE;
		struct stat status;

		if (is_guessed)
			near = stat(log->path, &status) == 0
				       ? CLAMP(status.st_mtime, 0, FOREVER / SECOND) * SECOND
				       : 0;
		if (log_settle(log, g->zone, g->options->files.timezone != NULL,
			       CLAMP(near, 0, FOREVER), is_guessed))
			tell_zone(g, log->path);
		if (log->lacks_year && is_guessed)
			sources_warn(g->intake->sources,
				     "%s: its dates have no year; going by when the file was last "
				     "written",
				     log->path);
		g->has_wall_clock |= !log->is_since_boot;
	}
}

/* A name that the machine had later stands for it. An entry that names no host is of the first. */
static const char *host_of(const struct log *log, const char *name)
{
	name = name || !log->hosts->len ? name : log->hosts->pdata[0];
	for (guint i = 0; i < log->hosts->len && g_hash_table_contains(log->renamed, name); i++)
		name = g_hash_table_lookup(log->renamed, name);
	return name;
}

/* initcall_debug gives a line at each end of an initcall, and only the first has the thread. */
static void add_initcall(struct recording *recording, const struct log_entry *entry, int64_t ts,
			 GHashTable *callers)
{
	g_autoptr(GMatchInfo) match = initcall_in(entry);
	const char *name = match ? slice_intern(match_slice(match, "name")) : NULL;
	int64_t tid = match ? match_int(match, "tid", 0) : 0;

	if (tid)
		g_hash_table_insert(callers, (void *)name, GINT_TO_POINTER(tid));
	if (!name || !g_hash_table_contains(callers, name))
		return;
	recording_begin(recording, tid ? "funcgraph_entry" : "funcgraph_exit");
	recording_context(recording, "tid", GPOINTER_TO_INT(g_hash_table_lookup(callers, name)));
	recording_text(recording, "name", name);
	recording_end(recording, ts, NO_CPU);
}

/* Adds the host's entries that no trace has, as events. */
static void add_entries(const struct gathering *g, const struct log *log, const char *hostname,
			struct alignment *alignment, struct recording *recording)
{
	g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
	struct log_cursor cursor = log_cursor_new(log);
	int64_t lead = log->is_since_boot ? log_lead(log) : 0;

	for (const struct log_entry *entry; (entry = log_next(&cursor));) {
		if (host_of(log, entry->host) != hostname || alignment_take(alignment, entry))
			continue;
		if (!recording->about.tracer)
			recording->about.tracer = g_strdup(entry->source);
		recording_begin(recording, "ttop:message");
		recording_text(recording, "source", entry->source);
		recording_text(recording, "level", entry->level);
		recording_text(recording, "msg", entry->text);
		recording->unread += !recording_end(recording, entry->ts + lead, NO_CPU);
		if (!g->has_initcalls && entry->clock == LOG_SINCE_BOOT)
			add_initcall(recording, entry, entry->ts + lead, callers);
	}
}

/* `usual` is the name for a log that gives none. */
static struct placed place(struct gathering *g, const struct log *log, const char *hostname,
			   const char *usual)
{
	const struct landmark *host = neighbour(g, log->path, hostname);
	bool is_tied = host && host->clock_offset;
	int64_t boot = is_tied ? host->clock_offset : g->boot_time;
	struct alignment alignment =
		log_align(log, host ? host->printks : NULL, log->is_since_boot ? 0 : boot);
	struct placed placed = { recording_new(log->path, log->format, g->intake, g->spool), host,
				 log->is_since_boot && boot ? wrapping_sub(boot, log_lead(log))
							    : 0 };

	if (!is_tied && (host ? !log->is_since_boot : log->is_since_boot) && !log->caveat)
		tell_boot_time(g, host ? host->path : log->path);
	if (log->is_since_boot && !boot && host)
		placed.offset = -log_lead(log);
	/* Any other log has a clock of its own, and merely gets the kernel's lines late. */
	if (log->is_kernel_log)
		placed.offset = wrapping_add(placed.offset, alignment.shift);
	placed.recording->about.hostname = g_strdup(hostname ? hostname : usual);
	placed.recording->about.reader = "text";
	add_entries(g, log, hostname, &alignment, placed.recording);
	alignment_clear(&alignment);
	return placed;
}

static void place_hosts(struct gathering *g, const struct log *log, const char *usual, GArray *all)
{
	int64_t unread = log->unread;

	for (guint i = 0; i < MAX(log->hosts->len, 1); i++) {
		const char *hostname = log->hosts->len ? log->hosts->pdata[i] : NULL;
		g_autoptr(GError) cause = NULL;

		if (host_of(log, hostname) != hostname)
			continue;

		struct placed placed = place(g, log, hostname, usual);

		unread += placed.recording->unread;
		if (placed.recording->events && recording_seal(placed.recording, &cause))
			g_array_append_val(all, placed);
		else
			recording_free(placed.recording);
		if (cause)
			leave_out(g, cause);
	}
	tell_unread(g, log->path, "line", unread, log->shortened);
	if (log->caveat)
		sources_warn(g->intake->sources, "%s: %s", log->path, log->caveat);
	if (log_boots(log) > 1)
		sources_warn(g->intake->sources,
			     "%s: it has %u boots, so each earlier one is put just before the next",
			     log->path, log_boots(log));
}

static bool are_of_one_host(const struct placed *a, const struct placed *b)
{
	return a->host || b->host
		       ? a->host == b->host
		       : g_strcmp0(a->recording->about.hostname, b->recording->about.hostname) == 0;
}

static int largest_first(const void *a, const void *b)
{
	return compare_ints(((const struct placed *)b)->recording->events,
			    ((const struct placed *)a)->recording->events);
}

void logs_submit(struct gathering *g)
{
	g_autoptr(GArray) placed = g_array_new(FALSE, FALSE, sizeof(struct placed));
	const char *usual = NULL;

	for (guint i = 0; !usual && i < g->logs->len; i++)
		usual = host_of(g->logs->pdata[i], NULL);
	for (guint i = 0; i < g->logs->len; i++)
		place_hosts(g, g->logs->pdata[i], usual, placed);

	g_autoptr(GArray) by_size = g_array_copy(placed);
	const struct placed *all = (const void *)by_size->data;

	g_array_sort(by_size, largest_first);
	for (guint i = by_size->len; i--;)
		for (guint j = 0; j < i; j++)
			if (are_of_one_host(&all[i], &all[j]))
				recording_subtract(all[i].recording, all[j].recording,
						   CLAMP(wrapping_sub(all[i].offset, all[j].offset),
							 -FOREVER, FOREVER));
	for (guint i = 0; i < placed->len; i++) {
		const struct placed *each = &g_array_index(placed, struct placed, i);

		if (each->recording->events)
			recording_submit(each->recording, each->host, each->offset);
		else
			recording_free(each->recording);
	}
}
