#include "report/info.h"

#include "base/text.h"
#include "base/units.h"
#include "report/doctor.h"
#include "report/provisional.h"

#define LISTED_SOURCES 12
#define LISTED_GAPS 12
#define LISTED_HOSTS 3

G_GNUC_PRINTF(3, 4) static void line(GString *out, const char *heading, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_string_append_printf(out, "%-11s", heading);
	text_append_safe(out, text, strlen(text));
	g_string_append_c(out, '\n');
}

static void add_clock(GString *out, struct store *store, const struct host_row *host)
{
	const struct host_row *outer = catalog_row(store->catalog, ROWS_HOSTS, host->runs_on);
	g_autoptr(GString) text = g_string_new(NULL);

	if (outer)
		line(out, "", "a virtual machine on %s", store_string_or(store, outer->name, "?"));
	if (host->id || host->offset) {
		g_string_printf(text, "offset %+.6f ms, drift %+.3f ppm, ",
				(double)host->offset / MILLISECOND,
				(double)host->drift / DRIFT_PARTS * 1e6);
		if (host->accuracy == NONE)
			g_string_append(text,
					host->offset ? "accuracy unknown" : "not synchronised");
		else
			g_string_append_printf(text, "accuracy %s",
					       format_duration(host->accuracy).text);
		line(out, "", "%s", text->str);
	}
	if (host->packets)
		line(out, "", "%s matched packets received; %s inverted before, %s after",
		     format_count(host->packets).text, format_count(host->early_before).text,
		     format_count(host->early_after).text);
}

static void add_hosts(GString *out, struct store *store)
{
	const struct host_row *host;

	for (int64_t id = 0; (host = catalog_row(store->catalog, ROWS_HOSTS, id)); id++) {
		g_autoptr(GString) text = g_string_new(store_string(store, host->name));

		if (host->kernel)
			g_string_append_printf(text, ", Linux %s",
					       store_string_or(store, host->kernel, ""));
		if (host->cpus)
			g_string_append_printf(text, ", %" PRId64 " CPU%s", host->cpus,
					       text_plural(host->cpus));
		line(out, "Host", "%s", text->str);
		add_clock(out, store, host);
	}
}

static void add_sources(GString *out, struct store *store)
{
	size_t count = catalog_count(store->catalog, ROWS_SOURCES);

	for (int64_t id = 0; id < (int64_t)MIN(count, LISTED_SOURCES); id++) {
		const struct source_row *source = catalog_row(store->catalog, ROWS_SOURCES, id);

		line(out, "Trace", "%s", store_string_or(store, source->path, "?"));
		line(out, "", "%s, %s, reader: %s", store_string_or(store, source->tracer, "CTF"),
		     format_bytes(source->bytes).text, store_string_or(store, source->reader, "?"));
	}
	if (count > LISTED_SOURCES)
		line(out, "", "and %zu more traces", count - LISTED_SOURCES);
}

static int64_t count_records(const struct catalog *catalog, enum series series)
{
	int64_t count = 0;

	for (guint i = 0; i < catalog->chunks[series]->len; i++)
		count += ((const struct chunk *)catalog->chunks[series]->pdata[i])->count;
	return count;
}

/* "2026-03-04 14:03:07", with `digits` decimals, or else "3.20 s after boot". */
static struct short_text format_start(int64_t epoch, int digits)
{
	struct short_text out = { "boot" };

	if (is_dated(epoch))
		g_snprintf(out.text, sizeof out.text, "%s %s", format_date(epoch).text,
			   format_clock(epoch, digits).text);
	else if (epoch)
		g_snprintf(
			out.text, sizeof out.text, "%s after boot",
			(digits ? format_time(epoch, digits, false) : format_duration(epoch)).text);
	return out;
}

static void add_counts(GString *out, const struct catalog *catalog)
{
	const struct trace_row *trace = &catalog->trace;
	const struct thread_entry *thread;
	int64_t threads = 0, forked = 0;

	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++) {
		threads += !(thread->flags & THREAD_IDLE);
		forked += (thread->flags & THREAD_FORKED) != 0;
	}
	line(out, "Span", "%s from %s",
	     format_duration(is_provisional(catalog) ? trace->expected : trace->until).text,
	     format_start(trace->start, 6).text);
	if (is_provisional(catalog)) {
		g_autofree char *text = provisional_text(catalog);

		line(out, "", "provisional: only %s is indexed, and counted below", text);
	}
	line(out, "Events", "%s read, %s lost", format_count(trace->events).text,
	     format_count(trace->lost_events).text);
	line(out, "Threads", "%s, of which %s started during the trace", format_count(threads).text,
	     format_count(forked).text);
	line(out, "Activity", "%s switches, %s syscalls, %s interrupts",
	     format_count(count_records(catalog, SERIES_SWITCHES)).text,
	     format_count(count_records(catalog, SERIES_SYSCALLS)).text,
	     format_count(count_records(catalog, SERIES_IRQS)).text);
}

static void add_gap(GString *out, struct store *store, const struct gap_row *gap, bool has_detail)
{
	static const char *const headings[] = { "Lost", "Damaged", "Unrecorded" };
	const struct host_row *host = catalog_row(store->catalog, ROWS_HOSTS, gap->host);
	g_autoptr(GString) text = g_string_new(NULL);

	if (host && catalog_count(store->catalog, ROWS_HOSTS) > 1)
		g_string_append_printf(text, "%s, ", store_string_or(store, host->name, ""));
	if (gap->cpu >= 0)
		g_string_append_printf(text, "CPU %" PRId64 ", ", cpu_number(gap->cpu));
	g_string_append_printf(text, "%s at %s", format_duration(gap->dur).text,
			       format_time(gap->ts, 6, false).text);
	if (gap->events > 0)
		g_string_append_printf(text, ", %s event%s", format_count(gap->events).text,
				       text_plural(gap->events));
	if (has_detail)
		g_string_append_printf(text, ": %s", store_string_or(store, gap->detail, ""));
	line(out, headings[gap->kind], "%s", text->str);
}

static bool is_before_window(const struct catalog *catalog, const struct gap_row *gap)
{
	return is_provisional(catalog) && gap->kind == GAP_UNRECORDED && gap->ts == 0 &&
	       gap->dur <= provisional_from(catalog);
}

static void add_gaps(GString *out, struct store *store, enum gap_kind kind)
{
	const struct gap_row *gap;
	int64_t count = 0, detail = NONE;

	for (int64_t id = 0; (gap = catalog_row(store->catalog, ROWS_GAPS, id)); id++) {
		if (gap->kind != kind || is_before_window(store->catalog, gap) ||
		    count++ >= LISTED_GAPS)
			continue;
		add_gap(out, store, gap, gap->detail != detail);
		detail = gap->detail;
	}
	if (count > LISTED_GAPS)
		line(out, "", "and %s more: see 'ttop table gaps'",
		     format_count(count - LISTED_GAPS).text);
}

static void add_notes(GString *out, struct store *store)
{
	const struct note_row *note;

	for (int64_t id = 0; (note = catalog_row(store->catalog, ROWS_NOTES, id)); id++)
		if (note->kind == NOTE_WARNING)
			line(out, "Warning", "%s", store_string_or(store, note->text, ""));
		else
			line(out, "Oddity", "%s time%s, %s", format_count(note->count).text,
			     text_plural(note->count), store_string_or(store, note->text, ""));
}

char *info_text(struct store *store)
{
	GString *out = g_string_new(NULL);

	add_hosts(out, store);
	add_sources(out, store);
	add_counts(out, store->catalog);
	add_gaps(out, store, GAP_DAMAGED);
	add_gaps(out, store, GAP_LOST);
	add_gaps(out, store, GAP_UNRECORDED);
	add_notes(out, store);
	doctor_list(out, store);
	return g_string_free(out, FALSE);
}

GPtrArray *info_warnings(struct store *store)
{
	GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
	const struct gap_row *gap, *damage = NULL;
	const struct note_row *note;
	int64_t losses = 0;

	if (is_provisional(store->catalog)) {
		g_autofree char *text = provisional_text(store->catalog);

		g_ptr_array_add(
			warnings,
			g_strdup_printf("the answer is provisional: only %s is indexed", text));
	}
	for (int64_t id = 0; (note = catalog_row(store->catalog, ROWS_NOTES, id)); id++)
		if (note->kind == NOTE_WARNING)
			g_ptr_array_add(warnings, g_strdup(store_string_or(store, note->text, "")));
	for (int64_t id = 0; (gap = catalog_row(store->catalog, ROWS_GAPS, id)); id++) {
		damage = !damage && gap->kind == GAP_DAMAGED ? gap : damage;
		losses += gap->kind == GAP_LOST;
	}
	if (damage)
		g_ptr_array_add(warnings,
				g_strdup_printf("the trace is damaged (%s); see 'ttop info'",
						store_string_or(store, damage->detail, "")));
	if (losses)
		g_ptr_array_add(warnings,
				g_strdup_printf("events were lost in %s place%s; see 'ttop info'",
						format_count(losses).text, text_plural(losses)));
	return warnings;
}

static void append_machine(GString *out, struct store *store)
{
	size_t hosts = catalog_count(store->catalog, ROWS_HOSTS),
	       cpus = catalog_count(store->catalog, ROWS_CPUS);
	const struct host_row *host;

	for (int64_t id = 0;
	     id < LISTED_HOSTS && (host = catalog_row(store->catalog, ROWS_HOSTS, id)); id++)
		g_string_append_printf(out, "%s%s", id ? ", " : "",
				       store_string_or(store, host->name, "?"));
	if (hosts > LISTED_HOSTS)
		g_string_append_printf(out, " and %zu more", hosts - LISTED_HOSTS);
	host = catalog_row(store->catalog, ROWS_HOSTS, 0);
	if (hosts == 1 && host->kernel) {
		const char *release = store_string_or(store, host->kernel, "");
		size_t major = strcspn(release, ".");

		g_string_append_printf(
			out, " · Linux %.*s",
			(int)(major +
			      (release[major] ? 1 + strspn(release + major + 1, "0123456789") : 0)),
			release);
	}
	if (cpus && store->catalog->trace.recorded & RECORDED_SWITCHES)
		g_string_append_printf(out, " · %zu CPU%s", cpus, text_plural((int64_t)cpus));
}

static void append_losses(GString *out, const struct catalog *catalog)
{
	const struct gap_row *gap;
	unsigned kinds = 0;

	for (int64_t id = 0; (gap = catalog_row(catalog, ROWS_GAPS, id)); id++)
		kinds |= gap->kind == GAP_LOST || gap->kind == GAP_DAMAGED ? 1U << gap->kind : 0;
	if (kinds & 1U << GAP_DAMAGED)
		g_string_append(out, " · damaged");
	else if (kinds && catalog->trace.lost_events > 0)
		g_string_append_printf(out, " · %s events lost",
				       format_count(catalog->trace.lost_events).text);
	else
		g_string_append(out, kinds ? " · events lost" : " · nothing lost");
}

char *info_line(struct store *store, int64_t from, int64_t to, int64_t tracer_time)
{
	int64_t epoch = wrapping_add(store->catalog->trace.start, from);
	double capacity = (double)(to - from) * (double)catalog_count(store->catalog, ROWS_CPUS);
	GString *out = g_string_new(NULL);

	append_machine(out, store);
	g_string_append_printf(out, " · %s%s", is_dated(epoch) ? "" : "from ",
			       format_start(epoch, 0).text);
	g_string_append_printf(out, ", %s", format_duration(to - from).text);
	if (is_provisional(store->catalog))
		g_string_append(out, " · provisional");
	append_losses(out, store->catalog);
	if (tracer_time && capacity > 0)
		g_string_append_printf(out,
				       (double)tracer_time < capacity / 100 ? " · tracer <1%%"
									    : " · tracer %.0f%%",
				       100 * (double)tracer_time / capacity);
	return g_string_free(out, FALSE);
}
