#include "input/files/files.h"

#include "base/error.h"
#include "input/files/log.h"
#include "input/files/place_logs.h"
#include "input/files/stamp.h"

/* Orders the forms of a recording by detail: binary, then text with times, then text without. */
static int best_first(const void *a, const void *b)
{
	const struct recording *left = *(struct recording *const *)a,
			       *right = *(struct recording *const *)b;
	int order = !left->format->has_magic - !right->format->has_magic;

	order = order ? order : compare_ints(right->events, left->events);
	return order ? order : compare_ints(right->last, left->last);
}

/*
 * The worst go first, so a better form only loses events if it is a part, as when it is cut short.
 */
static void drop_repeats(GPtrArray *recordings)
{
	g_ptr_array_sort(recordings, best_first);
	for (guint i = recordings->len; i--;) {
		struct recording *recording = recordings->pdata[i];

		for (guint j = 0; j < recordings->len; j++) {
			const struct recording *other = recordings->pdata[j];

			if (j < i || (j > i && other->first <= recording->first &&
				      other->last >= recording->last))
				recording_subtract(recording, other, 0);
		}
		if (!recording->events)
			g_ptr_array_remove_index(recordings, i);
	}
}

/*
 * Whether a CTF trace is this recording, converted. Conversions have no id, so this goes by times.
 */
static bool is_converted(const struct gathering *g, const struct recording *recording)
{
	for (guint i = 0; recording->format == &format_perf_data && i < g->landmarks->len; i++)
		if (((const struct landmark *)g->landmarks->pdata[i])->first == recording->first)
			return true;
	return false;
}

static void read_recordings(struct gathering *g, const GPtrArray *files)
{
	const char *rate = g->options->files.clock_rate;
	struct initcalls *initcalls = NULL;

	for (guint i = 0; i < files->len; i++) {
		const struct found_file *file = files->pdata[i];
		g_autoptr(GError) cause = NULL;

		if (!file->format->read)
			continue;
		if (!initcalls)
			initcalls = initcalls_from(g->logs);

		struct recording *recording =
			recording_new(file->path, file->format, g->intake, g->spool);

		recording->zone = g->zone;
		recording->initcalls = initcalls;
		recording->clock_rate = rate ? g_ascii_strtod(rate, NULL) : 0;
		if (file->format->read(recording, &cause) && recording_seal(recording, &cause) &&
		    !is_converted(g, recording)) {
			g->has_initcalls |= recording_declares(recording, "initcall_start");
			g_ptr_array_add(g->recordings, recording);
			continue;
		}
		recording_free(recording);
		if (cause)
			leave_out(g, cause);
	}
	g_clear_pointer(&initcalls, initcalls_free);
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

			if (pass || log->is_kernel_log)
				offer_boot_time(g, log_boot_time(log), "going by ", log->path);
		}
	for (guint i = 0; i < g->recordings->len; i++) {
		const struct recording *recording = g->recordings->pdata[i];

		offer_boot_time(g, recording->boot_time, "going by ", recording->path);
	}
	for (guint i = 0; i < g->logs->len; i++) {
		const struct log *log = g->logs->pdata[i];

		offer_boot_time(g, log_start(log), "the start of ", log->path);
	}
	offer_boot_time(g, 0, "for want of any time of day", "");
	g->intake->boot_time = g->boot_time;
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

	bool is_tied = host && host->clock_offset;
	int64_t offset = is_tied                   ? host->clock_offset
			 : recording->clock_offset ? recording->clock_offset
						   : g->boot_time;

	if (recording->used_zone && (recording->is_wall_clock || !is_tied))
		tell_zone(g, recording->path);
	if (!is_tied && !recording->clock_offset && !recording->is_wall_clock && g->has_wall_clock)
		tell_boot_time(g, recording->path);
	tell_unread(g, recording->path, recording->format->has_magic ? "record" : "line",
		    recording->unread, recording->shortened);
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

static void close_spool(void *spool)
{
	spool_close(spool);
	g_free(spool);
}

static void gather(struct gathering *g, const struct discovery *discovery)
{
	GPtrArray **kept = g->options->survey;
	bool wants_printks = false;

	logs_read(g, discovery->files);
	for (guint i = 0; i < g->logs->len; i++)
		wants_printks |= ((const struct log *)g->logs->pdata[i])->has_kernel_lines;
	g->landmarks = kept && *kept ? g_ptr_array_ref(*kept)
				     : survey(discovery->folders, g->options, wants_printks);
	if (kept && !*kept)
		*kept = g_ptr_array_ref(g->landmarks);
	read_recordings(g, discovery->files);
	logs_settle(g);
	choose_boot_time(g);
	while (g->recordings->len)
		submit_recording(g, g_ptr_array_steal_index(g->recordings, 0));
	logs_submit(g);
	g_ptr_array_unref(g->landmarks);
	g_time_zone_unref(g->zone);
	g_free(g->boot_origin);
}

void files_open(const struct discovery *discovery, const struct input_options *options,
		struct intake *intake, GError **failure)
{
	if (!discovery->files->len && !options->files.boot_time)
		return;
	g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(log_free);
	g_autoptr(GPtrArray) recordings = g_ptr_array_new_with_free_func(recording_free);
	struct gathering g = { options,
			       intake,
			       g_new(struct spool, 1),
			       logs,
			       recordings,
			       .boot_time = NONE,
			       .failure = failure };
	g_autoptr(GError) cause = NULL;

	intake_keep(intake, g.spool, close_spool);
	if (spool_open(g.spool, intake->scratch) || fail_errno(&cause, intake->scratch))
		gather(&g, discovery);
	else
		leave_out(&g, cause);
}
