/*
 * Each process becomes a group of tracks: for each thread its states, its syscalls, its calls
 * and its spans.
 * Each host's CPUs are a group too. Ids are ttop's own, since tids repeat across hosts and time.
 */
#include "report/pictures.h"

#include "analysis/intervals.h"
#include "analysis/stacks.h"
#include "base/text.h"
#include "event/render.h"
#include "query/table.h"

enum track {
	TRACK_STATES,
	TRACK_SYSCALLS,
	TRACK_CALLS,
	TRACK_SPANS,
	TRACKS
};

struct output {
	FILE *file;
	struct store *store;
	const struct scan *scan;
	GString *line;
	GHashTable *named; /* the tracks and groups that have their names */
	int64_t count, flows;
};

struct place {
	int64_t pid, tid;
};

static void append_time(GString *line, const char *key, int64_t ns)
{
	g_string_append_printf(line, ",\"%s\":%" PRId64 ".%03d", key, ns / MICROSECOND,
			       (int)(ns % MICROSECOND));
}

static GString *begin_event(struct output *out, char phase, struct place place, const char *name)
{
	g_string_printf(out->line,
			"%s{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":",
			out->count++ ? ",\n" : "", phase, place.pid, place.tid);
	text_append_json(out->line, name, strlen(name));
	return out->line;
}

static void end_event(const struct output *out)
{
	fputs(g_string_append_c(out->line, '}')->str, out->file);
}

static void put_name(struct output *out, struct place place, const char *kind, const char *name)
{
	text_append_json(
		g_string_append(begin_event(out, 'M', place, kind), ",\"args\":{\"name\":"), name,
		strlen(name));
	g_string_append_c(out->line, '}');
	end_event(out);
}

static struct place thread_place(struct output *out, const struct thread_entry *thread,
				 enum track track)
{
	static const char *const suffixes[TRACKS] = { "", " syscalls", " calls", " spans" };
	const struct thread_entry *leader = leader_of(out->store->catalog, thread);
	struct place place = { (int64_t)leader->id * TRACKS, (int64_t)thread->id * TRACKS + track };
	g_autoptr(GString) name = NULL;

	if (!g_hash_table_add(out->named, GSIZE_TO_POINTER(place.tid)))
		return place;
	thread_describe(name = g_string_new(NULL), out->store, thread->id);
	put_name(out, place, "thread_name", g_string_append(name, suffixes[track])->str);
	thread_describe(g_string_truncate(name, 0), out->store, leader->id);
	put_name(out, place, "process_name", name->str);
	return place;
}

static struct place cpu_place(struct output *out, int64_t cpu)
{
	int64_t first = ((int64_t)catalog_count(out->store->catalog, ROWS_THREADS) + 1) * TRACKS;
	struct place place = { first + cpu_host(cpu) * MAX_CPUS, first + cpu };

	if (g_hash_table_add(out->named, GSIZE_TO_POINTER(place.tid))) {
		g_autofree char *name = g_strdup_printf("CPU %" PRId64, cpu_number(cpu));
		g_autofree char *group = g_strconcat(
			"CPUs of ",
			store_string_or(out->store, get_cpu_host(out->store, &cpu, 0), "the host"),
			NULL);

		put_name(out, place, "thread_name", name);
		put_name(out, place, "process_name", group);
	}
	return place;
}

/* Writes one slice, clipped to the range. `detail` may be NULL. */
static void put_slice(struct output *out, struct place place, const struct head *head,
		      const char *name, const char *detail)
{
	int64_t from = MAX(head->ts, out->scan->from),
		to = MIN(head->ts + dur_extent(head->dur), out->scan->to);

	append_time(begin_event(out, 'X', place, name), "ts", from);
	append_time(out->line, "dur", MAX(to - from, 0));
	if (detail) {
		text_append_json(g_string_append(out->line, ",\"args\":{\"detail\":"), detail,
				 strlen(detail));
		g_string_append_c(out->line, '}');
	}
	end_event(out);
}

static void put_switch(struct output *out, const struct thread_entry *thread, const int64_t *row)
{
	g_autoptr(GString) name = g_string_new(NULL);

	thread_describe(name, out->store, thread->id);
	if (row[SLOT(switch_record, cpu)] >= 0)
		put_slice(out, cpu_place(out, row[SLOT(switch_record, cpu)]),
			  (const struct head *)row, name->str, NULL);
}

static void put_state(struct output *out, const struct thread_entry *thread, const int64_t *row)
{
	const struct interval_row *state = (const struct interval_row *)row;

	if (state->state != STATE_UNKNOWN)
		put_slice(out, thread_place(out, thread, TRACK_STATES), &state->head,
			  state_names[state->state],
			  store_name_or(out->store, state->object, NULL));
}

static void put_syscall(struct output *out, const struct thread_entry *thread, const int64_t *row)
{
	const struct syscall_record *call = (const struct syscall_record *)row;

	put_slice(out, thread_place(out, thread, TRACK_SYSCALLS), &call->head,
		  store_string_or(out->store, call->name, "?"),
		  store_name_or(out->store, call->path, NULL));
}

static void put_call(struct output *out, const struct thread_entry *thread, const int64_t *row)
{
	put_slice(out, thread_place(out, thread, TRACK_CALLS), (const struct head *)row,
		  site_name(out->store, row[SLOT(call_record, site)]), NULL);
}

static void put_flow(struct output *out, const struct thread_entry *thread, const int64_t *row)
{
	const struct thread_entry *waker =
		catalog_thread(out->store->catalog, row[SLOT(wakeup_record, waker)]);
	const struct scan *scan = out->scan;

	if (!waker || row[SLOT_DUR] < 0 || row[SLOT_TS] < scan->from ||
	    row[SLOT_TS] + row[SLOT_DUR] >= scan->to ||
	    (scan->threads && !thread_set_has(scan->threads, waker->id)))
		return;
	out->flows++;
	for (int is_end = 0; is_end < 2; is_end++) {
		append_time(begin_event(out, is_end ? 'f' : 's',
					thread_place(out, is_end ? thread : waker, TRACK_STATES),
					"wake-up"),
			    "ts", row[SLOT_TS] + is_end * row[SLOT_DUR]);
		g_string_append_printf(out->line, ",\"cat\":\"wake-up\",\"id\":%" PRId64 "%s",
				       out->flows, is_end ? ",\"bp\":\"e\"" : "");
		end_event(out);
	}
}

/* Slices on one track must nest, so a span that does not is written as an asynchronous pair. */
static void put_span(struct output *out, const struct thread_entry *thread, const int64_t *row)
{
	const struct span_record *span = (const struct span_record *)row;
	const char *name = store_string_or(out->store, span->name, "?");
	struct place place =
		thread ? thread_place(out, thread, TRACK_SPANS)
		       : cpu_place(out,
				   span->cpu >= 0 ? span->cpu : cpu_id((uint32_t)span->host, 0));

	if (!(span->flags & SPAN_OVERLAPS)) {
		put_slice(out, place, &span->head, name, NULL);
		return;
	}
	out->flows++;
	for (int is_end = 0; is_end < 2; is_end++) {
		int64_t ts = span->head.ts + is_end * dur_extent(span->head.dur);

		append_time(begin_event(out, is_end ? 'e' : 'b', place, name), "ts",
			    CLAMP(ts, out->scan->from, out->scan->to));
		g_string_append_printf(out->line, ",\"cat\":\"span\",\"id\":%" PRId64, out->flows);
		end_event(out);
	}
}

/* A program's other events are instants. With a kernel trace, there would be far too many. */
static void put_instant(struct output *out, const struct thread_entry *thread, const int64_t *row)
{
	const struct event *event = store_event(out->store, row[SLOT_ID]);

	if (!event || !(thread->flags & THREAD_MARKS) ||
	    thread->flags & (THREAD_CALLS | THREAD_HEAP))
		return;
	append_time(
		begin_event(out, 'i', thread_place(out, thread, TRACK_SPANS), event->class->name),
		"ts", row[SLOT_TS]);
	render_event(g_string_append(out->line, ",\"s\":\"t\",\"args\":"), event, NOTATION_JSON);
	end_event(out);
}

void write_chrome_trace(FILE *file, struct store *store, const struct scan *scan)
{
	static const struct {
		const char *table;
		void (*put)(struct output *out, const struct thread_entry *thread,
			    const int64_t *row);
	} parts[] = {
		{ "switches", put_switch }, { "states", put_state }, { "syscalls", put_syscall },
		{ "calls", put_call },      { "wakeups", put_flow }, { "spans", put_span },
		{ "events", put_instant },
	};
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	struct output out = { file, store, scan, line, named };

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", file);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		if (parts[i].put == put_instant &&
		    store->catalog->trace.recorded & RECORDED_SWITCHES)
			continue;

		struct cursor *cursor = cursor_open(store, table_named(parts[i].table), scan, NULL);

		for (const int64_t *row; !ferror(file) && (row = cursor_next(cursor));) {
			const struct thread_entry *thread =
				catalog_thread(store->catalog, row[SLOT_THREAD]);

			if (thread ? !(thread->flags & THREAD_IDLE) : parts[i].put == put_span)
				parts[i].put(&out, thread, row);
		}
		cursor_close(cursor, NULL);
	}
	fputs("\n]}\n", file);
}
