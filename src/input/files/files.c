#include "input/files/files.h"

#include "base/error.h"
#include "input/files/log.h"
#include "input/files/recording.h"
#include "input/files/stamp.h"

struct gathering {
	const struct input_options *options;
	struct intake *intake;
	GPtrArray *logs, *recordings, *landmarks;
	GTimeZone *zone;
	const char *zone_origin;
	int64_t boot_time; /* for clocks that no trace ties to the time of day */
	char *boot_origin;
	bool has_wall_clock, has_told_of_boot;
	GError **failure;
};

static void leave_out(struct gathering *g, const GError *cause)
{
	sources_warn(g->intake->sources, "left out %s", cause->message);
	fail(g->failure, ERROR_FAILED, "%s", cause->message);
}

static void tell_unread(const struct gathering *g, const char *path,
			const struct file_format *format, int64_t count)
{
	if (count)
		sources_warn(g->intake->sources, "%s: %" PRId64 " %s%s could not be read", path,
			     count, format->pattern ? "line" : "record", count == 1 ? "" : "s");
}

static void tell_zone(const struct gathering *g, const char *path)
{
	if (!g->options->files.timezone)
		sources_warn(g->intake->sources,
			     "%s: its times have no zone; assuming %s, %s; --timezone sets it",
			     path, g_time_zone_get_identifier(g->zone), g->zone_origin);
}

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

static void read_logs(struct gathering *g, const GPtrArray *files)
{
	for (guint i = 0; i < files->len; i++) {
		const struct found_file *file = files->pdata[i];
		g_autoptr(GError) cause = NULL;
		struct log *log = file->format->read ? NULL
						     : log_read(file->path, file->format,
								g->intake->progress, &cause);

		if (log)
			g_ptr_array_add(g->logs, log);
		else if (cause)
			leave_out(g, cause);
	}
	choose_zone(g);
	for (guint i = 0; i < g->logs->len; i++) {
		struct log *log = g->logs->pdata[i];

		if (log_set_zone(log, g->zone, g->options->files.timezone != NULL))
			tell_zone(g, log->path);
		g->has_wall_clock |= !log->is_since_boot;
	}
}

/* Orders the forms of a recording by detail: binary, then text with times, then text without. */
static int best_first(const void *a, const void *b)
{
	const struct recording *left = *(struct recording *const *)a,
			       *right = *(struct recording *const *)b;
	int order = !left->format->has_magic - !right->format->has_magic;

	order = order ? order : compare_ints(right->events, left->events);
	return order ? order : compare_ints(right->last, left->last);
}

/* The worst go first, so a better form is only dropped if it is a part, as when it is cut short. */
static void drop_repeats(GPtrArray *recordings)
{
	g_ptr_array_sort(recordings, best_first);
	for (guint i = recordings->len; i--;)
		for (guint j = 0; j < recordings->len; j++)
			if (j != i &&
			    recording_includes(recordings->pdata[j], recordings->pdata[i])) {
				g_ptr_array_remove_index(recordings, i);
				break;
			}
}

static void read_recordings(struct gathering *g, const GPtrArray *files)
{
	struct initcalls *initcalls = initcalls_new();

	for (guint i = 0; i < g->logs->len; i++)
		initcalls_learn(initcalls, g->logs->pdata[i]);
	for (guint i = 0; i < files->len; i++) {
		const struct found_file *file = files->pdata[i];
		g_autoptr(GError) cause = NULL;

		if (!file->format->read)
			continue;
		struct recording *recording =
			recording_new(file->path, file->format, g->intake, &cause);

		if (recording) {
			recording->zone = g->zone;
			recording->initcalls = initcalls;
		}
		if (recording && file->format->read(recording, &cause) &&
		    recording_seal(recording, &cause)) {
			g_ptr_array_add(g->recordings, recording);
			continue;
		}
		recording_free(recording);
		leave_out(g, cause);
	}
	initcalls_free(initcalls);
	drop_repeats(g->recordings);
}

static void offer_boot_time(struct gathering *g, int64_t ts, const char *how, const char *path)
{
	if (g->boot_time != NONE || ts == NONE)
		return;
	g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(ts / SECOND);
	g_autofree char *text = g_date_time_format(date, "%F %T UTC");

	g->boot_time = ts;
	g->boot_origin = g_strdup_printf("%s, %s%s", text, how, path);
}

static void choose_boot_time(struct gathering *g)
{
	if (g->options->files.boot_time)
		g->boot_time = stamp_parse(g->options->files.boot_time, g->zone);
	/* Try the kernel's own logs first, since they date the boot best. */
	for (int pass = 0; pass < 2; pass++)
		for (guint i = 0; i < g->logs->len; i++) {
			const struct log *log = g->logs->pdata[i];

			if (pass || log->format->is_kernel_log)
				offer_boot_time(g, log_boot_time(log), "going by ", log->path);
		}
	for (guint i = 0; i < g->recordings->len; i++) {
		const struct recording *recording = g->recordings->pdata[i];

		offer_boot_time(g, recording->boot_time, "going by ", recording->path);
	}
	for (guint i = 0; i < g->logs->len; i++) {
		const struct log *log = g->logs->pdata[i];

		if (!log->is_since_boot)
			offer_boot_time(g, g_array_index(log->entries, struct log_entry, 0).ts,
					"the start of ", log->path);
	}
	offer_boot_time(g, 0, "for want of any time of day", "");
	g->intake->boot_time = g->boot_time;
}

static void tell_boot_time(struct gathering *g, const char *path)
{
	if (g->boot_origin && !g->has_told_of_boot)
		sources_warn(
			g->intake->sources,
			"%s: its times count from boot; assuming a boot at %s; --boot-time sets it",
			path, g->boot_origin);
	g->has_told_of_boot = true;
}

static size_t shared_folders(const char *a, const char *b)
{
	size_t count = 0;

	for (; *a && *a == *b; a++, b++)
		count += *a == '/';
	return count;
}

/* The trace of that host, else the nearest in the tree of folders. NULL if there is none. */
static const struct landmark *neighbour(const struct gathering *g, const char *path,
					const char *hostname)
{
	g_autofree char *shown = aliases_apply(g->intake->sources->aliases, path);
	const struct landmark *best = NULL;
	size_t best_score = 0;

	for (guint i = 0; i < g->landmarks->len; i++) {
		const struct landmark *landmark = g->landmarks->pdata[i];
		g_autofree char *other = aliases_apply(g->intake->sources->aliases, landmark->path);
		size_t score =
			(hostname && g_strcmp0(hostname, landmark->hostname) == 0 ? 1U << 20 : 0) +
			8 * shared_folders(shown, other) + (landmark->clock_offset ? 4U : 0) +
			(landmark->printks->len ? 2U : 0) + landmark->is_kernel;

		if (!best || score > best_score) {
			best = landmark;
			best_score = score;
		}
	}
	return best;
}

static void choose_machine(const struct gathering *g, struct recording *recording,
			   const struct landmark *host)
{
	const char *machine = g->options->files.machine;

	machine = machine ? machine : recording->about.machine;
	machine = machine ? machine : recording->likely_machine;
	machine = machine || !host ? machine : host->machine;
	if (!machine && (recording_declares(recording, "sys_enter") ||
			 recording_declares(recording, "sys_exit")))
		sources_warn(g->intake->sources,
			     "%s: assuming the syscall numbers of x86_64; --machine sets another",
			     recording->path);
	g_autofree char *old = recording->about.machine;

	recording->about.machine = g_strdup(machine);
}

static void submit_recording(struct gathering *g, struct recording *recording)
{
	const char *hostname = recording->about.hostname;
	const struct landmark *host = neighbour(g, recording->path, hostname);

	if (host && hostname && host->hostname && !g_str_equal(hostname, host->hostname))
		host = NULL;
	bool is_tied = host && host->clock_offset;
	int64_t offset = is_tied                   ? host->clock_offset
			 : recording->clock_offset ? recording->clock_offset
						   : g->boot_time;

	if (recording->used_zone && (recording->is_wall_clock || !is_tied))
		tell_zone(g, recording->path);
	if (!is_tied && !recording->clock_offset && !recording->is_wall_clock && g->has_wall_clock)
		tell_boot_time(g, recording->path);
	tell_unread(g, recording->path, recording->format, recording->unread);
	if (recording->caveat)
		sources_warn(g->intake->sources, "%s: %s", recording->path, recording->caveat);
	choose_machine(g, recording, host);
	struct landmark *own = recording_landmark(recording, g->logs->len);

	own->clock_offset = recording->clock_offset;
	recording_submit(recording, host, recording->is_wall_clock ? 0 : offset);
	if (host) {
		g_free(own->hostname);
		own->hostname = g_strdup(host->hostname);
		own->clock_uuid = g_strdup(host->clock_uuid);
		own->clock_offset = is_tied ? host->clock_offset : own->clock_offset;
	}
	g_ptr_array_add(g->landmarks, own);
}

/* Adds the entries that no trace has, as events. */
static void log_record(const struct log *log, struct recording *recording)
{
	for (guint i = 0; i < log->entries->len; i++) {
		const struct log_entry *entry = &g_array_index(log->entries, struct log_entry, i);

		if (entry->is_traced)
			continue;
		recording_begin(recording, "ttop:message");
		recording_text(recording, "source", log->format->name);
		recording_text(recording, "level", entry->level);
		recording_text(recording, "msg", entry->text);
		recording->unread += !recording_end(recording, entry->ts, NO_CPU);
	}
}

static void submit_log(struct gathering *g, struct log *log, const char *hostname)
{
	const struct landmark *host = neighbour(g, log->path, log->hostname);
	bool is_tied = host && host->clock_offset;
	int64_t boot = is_tied ? host->clock_offset : g->boot_time,
		offset = log->is_since_boot ? boot : 0;
	g_autoptr(GError) cause = NULL;
	struct recording *recording = recording_new(log->path, log->format, g->intake, &cause);

	if (!recording) {
		leave_out(g, cause);
		return;
	}
	if (!is_tied && (host ? !log->is_since_boot : log->is_since_boot))
		tell_boot_time(g, host ? host->path : log->path);
	if (host)
		offset = wrapping_add(offset,
				      log_align(log, host->printks, log->is_since_boot ? 0 : boot));
	recording->about.hostname = g_strdup(hostname);
	log_record(log, recording);
	tell_unread(g, log->path, log->format, log->unread + recording->unread);
	if (recording->events && recording_seal(recording, &cause)) {
		recording_submit(recording, host, offset);
		return;
	}
	recording_free(recording);
	if (cause)
		leave_out(g, cause);
}

void files_open(const struct discovery *discovery, const struct input_options *options,
		struct intake *intake, GError **failure)
{
	if (!discovery->files->len && !options->files.boot_time)
		return;
	g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(log_free);
	g_autoptr(GPtrArray) recordings = g_ptr_array_new_with_free_func(recording_free);
	struct gathering g = { options,           intake, logs, recordings, .boot_time = NONE,
			       .failure = failure };
	const char *hostname = NULL;
	bool wants_printks = false;

	read_logs(&g, discovery->files);
	read_recordings(&g, discovery->files);
	choose_boot_time(&g);
	for (guint i = 0; i < logs->len; i++) {
		const struct log *log = logs->pdata[i];

		hostname = hostname ? hostname : log->hostname;
		wants_printks |= log->format->is_kernel_log || log->hostname;
	}
	g.landmarks = survey(discovery->folders, options, wants_printks);
	while (recordings->len)
		submit_recording(&g, g_ptr_array_steal_index(recordings, 0));
	for (guint i = 0; i < logs->len; i++)
		submit_log(&g, logs->pdata[i], hostname);
	g_ptr_array_unref(g.landmarks);
	g_time_zone_unref(g.zone);
	g_free(g.boot_origin);
}
