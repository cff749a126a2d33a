#include "analysis/spans.h"

#include "base/error.h"
#include "base/intmap.h"
#include "query/table.h"

/* Bounds the open spans, which would pile up if the two events are not really a pair. */
#define MAX_OPEN 100000

struct matcher {
	struct store *store;
	const char *field;
	/* These map an event's name (a store string) to its span's name (a GQuark). */
	struct intmap begins, ends;
	GHashTable *open; /* by key: a GArray of struct span */
	int64_t last_begin;
	GArray *spans;
	size_t cpu, host; /* slots of an event's row */
};

static const char *name_argument(const struct scan *scan, size_t index)
{
	return scan->arguments[index] == NONE ? NULL
					      : g_quark_to_string((GQuark)scan->arguments[index]);
}

struct pairing pairing_of(const struct scan *scan, size_t first)
{
	const char *begin = name_argument(scan, first), *end = name_argument(scan, first + 1);

	return (struct pairing){ begin, end ? end : begin, name_argument(scan, first + 2) };
}

/* What the "*" stands for, or `whole` if there is none. 0 if the name does not match. */
static GQuark match(const char *pattern, const char *name, const char *whole)
{
	size_t head = strcspn(pattern, "*"), tail = pattern[head] ? strlen(pattern + head + 1) : 0;

	if (!pattern[head])
		return g_str_equal(pattern, name) ? g_quark_from_string(whole) : 0;
	if (strlen(name) < head + tail || strncmp(name, pattern, head) != 0 ||
	    !g_str_has_suffix(name, pattern + head + 1))
		return 0;

	g_autofree char *stem = g_strndup(name + head, strlen(name) - head - tail);

	return g_quark_from_string(stem);
}

static const struct field *field_named(const struct event_class *class, const char *name)
{
	const struct field *field = class && name ? event_class_field(class, name) : NULL;

	return field || !class || !name ? field : event_class_context(class, name);
}

static bool check_event(struct store *store, const char *pattern, const char *field, GError **error)
{
	const struct class_row *class;

	for (uint32_t i = 0; (class = catalog_row(store->catalog, ROWS_CLASSES, i)); i++)
		if (match(pattern, store_string_or(store, class->name, ""), pattern))
			return !field || field_named(store_class(store, i), field) ||
			       fail(error, ERROR_USAGE, "the event '%s' has no field '%s'", pattern,
				    field);
	return fail(error, ERROR_USAGE,
		    "the trace has no event called '%s'; the table 'Events by name' lists them",
		    pattern);
}

bool pairing_check(struct store *store, struct pairing pairing, GError **error)
{
	return check_event(store, pairing.begin, pairing.field, error) &&
	       check_event(store, pairing.end, pairing.field, error);
}

/*
 * The key that pairs an event with its partner: its id field, or else its thread, or else its CPU.
 * *number gets the id field, if that is a number.
 */
static uint64_t key_of(const struct matcher *matcher, const int64_t *row, int64_t *number)
{
	const struct event *event =
		matcher->field ? store_event(matcher->store, row[SLOT_ID]) : NULL;
	const struct field *field = field_named(event ? event->class : NULL, matcher->field);

	*number = field && field_is_int(field) ? event_int(event, field, 0) : NONE;
	if (!field)
		return row[SLOT_THREAD] ? (uint64_t)row[SLOT_THREAD]
					: hash_step((uint64_t)row[matcher->host],
						    (uint64_t)row[matcher->cpu]);
	if (*number != NONE)
		return (uint64_t)*number;

	const uint8_t *start = event_at(event, field);
	struct slice text = field_is_text(field)
				    ? event_text(event, field)
				    : (struct slice){ (const char *)start,
						      (size_t)(event_after(event, field) - start) };

	return hash_bytes(0, text.text, text.len);
}

/* Takes the innermost open span that has this key and name. Its name is 0 if there is none. */
static struct span drop_span(struct matcher *matcher, uint64_t key, int64_t name)
{
	GArray *open = g_hash_table_lookup(matcher->open, &key);
	guint depth = open ? open->len : 0;

	while (depth && g_array_index(open, struct span, depth - 1).name != name)
		depth--;
	if (!depth)
		return (struct span){ 0 };

	struct span span = g_array_index(open, struct span, depth - 1);

	if (!g_array_remove_index(open, depth - 1)->len)
		g_hash_table_remove(matcher->open, &key);
	return span;
}

static void close_span(struct matcher *matcher, uint64_t key, const int64_t *row, int64_t name)
{
	struct span span = drop_span(matcher, key, name);

	span.head.dur = row[SLOT_TS] - span.head.ts;
	span.head.thread = row[SLOT_THREAD];
	if (span.name)
		g_array_append_val(matcher->spans, span);
}

static void open_span(struct matcher *matcher, uint64_t key, struct span span)
{
	GArray *open = g_hash_table_lookup(matcher->open, &key);

	if ((open ? open->len : g_hash_table_size(matcher->open)) >= MAX_OPEN)
		return;
	if (!open) {
		open = g_array_new(FALSE, FALSE, sizeof span);
		g_hash_table_insert(matcher->open, g_memdup2(&key, sizeof key), open);
	}
	span.period = matcher->last_begin == NONE ? NONE : span.head.ts - matcher->last_begin;
	span.depth = open->len;
	g_array_append_val(open, span);
	matcher->last_begin = span.head.ts;
}

static void learn_names(struct matcher *matcher, struct pairing pairing)
{
	const struct class_row *class;

	for (int64_t i = 0; (class = catalog_row(matcher->store->catalog, ROWS_CLASSES, i)); i++) {
		const char *name = store_string_or(matcher->store, class->name, "");
		GQuark begins = match(pairing.begin, name, pairing.begin),
		       ends = match(pairing.end, name, pairing.begin);

		if (begins)
			intmap_set(&matcher->begins, (uint64_t) class->name, begins);
		if (ends)
			intmap_set(&matcher->ends, (uint64_t) class->name, ends);
	}
}

GArray *spans_find(struct store *store, const struct scan *scan, struct pairing pairing)
{
	g_autoptr(GHashTable) open = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
							   (GDestroyNotify)g_array_unref);
	struct matcher matcher = { store, pairing.field, .open = open, .last_begin = NONE,
				   .spans = g_array_new(FALSE, FALSE, sizeof(struct span)) };
	size_t name = table_column(table_named("events"), "name", NULL)->slot;
	struct scan events = scan_all();

	matcher.cpu = table_column(table_named("events"), "cpu", NULL)->slot;
	matcher.host = table_column(table_named("events"), "host", NULL)->slot;
	learn_names(&matcher, pairing);
	events.host = scan->host;
	events.progress = scan->progress;

	struct cursor *cursor = cursor_open(store, table_named("events"), &events, NULL);

	for (const int64_t *row; matcher.begins.count && (row = cursor_next(cursor));) {
		int64_t begins = (int64_t)intmap_get(&matcher.begins, (uint64_t)row[name]),
			ends = (int64_t)intmap_get(&matcher.ends, (uint64_t)row[name]),
			number = NONE;
		uint64_t key = begins || ends ? key_of(&matcher, row, &number) : 0;

		if (ends)
			close_span(&matcher, key, row, ends);
		/* Without a thread, a second begin on one CPU is not within the first. */
		if (begins && !row[SLOT_THREAD] && !pairing.field)
			drop_span(&matcher, key, begins);
		if (begins)
			open_span(&matcher, key,
				  (struct span){ { row[SLOT_TS], 0, 0, row[SLOT_ID] },
						 .key = number,
						 .name = begins });
	}
	cursor_close(cursor, NULL);
	intmap_clear(&matcher.begins);
	intmap_clear(&matcher.ends);
	return matcher.spans;
}
