/*
 * Chrome's JSON, which ttop export writes too. The file may be huge, so json-c gets one event at a
 * time, and only the brackets around them are read here.
 */
#include "base/error.h"
#include "input/files/mapping.h"
#include "input/formats/ftrace/text.h"

static bool has_magic(const uint8_t *head, size_t len)
{
	struct slice text = head_text(head, len);

	if (slice_starts(text, "{") &&
	    (slice_has(text, "\"traceEvents\"") || slice_has(text, "\"systemTraceEvents\"")))
		return true;
	return (slice_starts(text, "[") || slice_starts(text, "{")) && slice_has(text, "\"ph\"") &&
	       slice_has(text, "\"ts\"");
}

#ifdef HAVE_JSON_C

#include "base/json.h"
#include "base/take.h"
#include "input/formats/slices.h"

#include <math.h>

#define LONGEST_EVENT (16 << 20)

struct reader {
	struct recording *recording;
	struct mapped_file file;
	struct scanner in;
	json_tokener *tokener;
	struct slice_threads threads;
};

/* The next character that is no white space or comma, or 0 at the end. */
static uint8_t peek(struct reader *reader)
{
	struct scanner *in = &reader->in;

	while (in->at < in->end && (g_ascii_isspace(*in->at) || *in->at == ',' || *in->at == ':'))
		in->at++;
	return in->at < in->end ? *in->at : 0;
}

/* NULL if there is none, and then nothing is taken. */
static json_object *read_value(struct reader *reader)
{
	json_tokener_reset(reader->tokener);

	json_object *value =
		json_tokener_parse_ex(reader->tokener, (const char *)reader->in.at,
				      (int)MIN(scanner_left(&reader->in), LONGEST_EVENT));

	if (json_tokener_get_error(reader->tokener) == json_tokener_success)
		reader->in.at += json_tokener_get_parse_end(reader->tokener);
	return value;
}

/* A double has too few digits for a time of day, so this reads the number's own text. */
static int64_t time_of(json_object *value)
{
	const char *text = json_object_get_string(value);
	double real = json_object_get_double(value) * MICROSECOND;
	int64_t ns;

	if (!text)
		return NONE;
	if (take_time(&text, MICROSECOND, &ns) && !*text)
		return ns;
	return real > 0 && real < (double)FOREVER ? llround(real) : NONE;
}

static struct slice text_of(json_object *object, const char *name)
{
	const char *text = json_object_get_string(json_member(object, name));

	return slice_of(text ? text : "");
}

static struct slice_thread *thread_of(struct reader *reader, json_object *event)
{
	struct slice pid = text_of(event, "pid"), tid = text_of(event, "tid");
	struct slice_thread *thread = slice_thread_for(
		&reader->threads, hash_bytes(hash_bytes(1, pid.text, pid.len), tid.text, tid.len),
		json_object_get_int64(json_member(event, "pid")),
		json_object_get_int64(json_member(event, "tid")));

	if (!thread->name && tid.len && !is_digit(*tid.text))
		slice_thread_name(thread, tid);
	return thread;
}

static bool add_counters(struct reader *reader, json_object *event, int64_t ts)
{
	json_object *values = json_member(event, "args");
	struct slice name = text_of(event, "name");
	struct json_object_iter each;
	bool good = json_object_is_type(values, json_type_object);

	if (!good)
		return false;
	json_object_object_foreachC(values, each)
	{
		bool is_alone = json_object_object_length(values) == 1;
		g_autofree char *whole =
			g_strjoin(" ", name.text, is_alone ? NULL : each.key, NULL);

		good &= slices_add_counter(reader->recording, slice_of(whole),
					   json_object_get_double(each.val), ts);
	}
	return good;
}

static void add_metadata(struct reader *reader, json_object *event)
{
	struct slice kind = text_of(event, "name"),
		     name = text_of(json_member(event, "args"), "name");

	if (slice_is(kind, "thread_name"))
		slice_thread_name(thread_of(reader, event), name);
	else if (slice_is(kind, "process_name"))
		slice_process_name(&reader->threads,
				   json_object_get_int64(json_member(event, "pid")), name);
}

static bool add_event(struct reader *reader, json_object *event)
{
	struct recording *recording = reader->recording;
	char phase = *text_of(event, "ph").text;
	int64_t ts = time_of(json_member(event, "ts")), dur = time_of(json_member(event, "dur"));
	json_object *args = json_member(event, "args");

	if (phase == 'M')
		add_metadata(reader, event);
	if (phase == 'C')
		return add_counters(reader, event, ts);
	if (!slices_begin_phase(recording, phase,
				ts != NONE && phase != 'M' ? thread_of(reader, event) : NULL,
				text_of(event, "name")))
		return phase && (phase == 'M' || ts != NONE);
	if (phase == 'X' && dur != NONE)
		slices_add_duration(recording, &reader->threads, ts, dur);
	if (strchr("beSF", phase))
		recording_slice(recording, "id",
				text_of(event, json_member(event, "id2") ? "id2" : "id"));
	if (json_object_is_type(args, json_type_object) && json_object_object_length(args))
		recording_text(recording, "args",
			       json_object_to_json_string_ext(args, JSON_C_TO_STRING_PLAIN));
	return recording_end(recording, ts, NO_CPU);
}

/*
 * The format lets a writer leave out the last bracket. After damage, it goes on at the next object.
 */
static void read_events(struct reader *reader)
{
	struct scanner *in = &reader->in;

	for (in->at += peek(reader) == '['; peek(reader) && peek(reader) != ']';) {
		json_object *event = peek(reader) == '{' ? read_value(reader) : NULL;

		mapped_file_advance(&reader->file, in->at);
		if (event) {
			reader->recording->unread += !add_event(reader, event);
			json_object_put(event);
			continue;
		}
		recording_damage(reader->recording, NO_CPU);

		const uint8_t *next = memchr(in->at + 1, '{', scanner_left(in) - 1);

		in->at = next ? next : in->end;
	}
	in->at += peek(reader) == ']';
}

/* One string holds all of ftrace's text, so json-c gets it a line at a time. */
static void read_system_trace(struct reader *reader)
{
	struct ftrace_text *text = ftrace_text_begin(reader->recording);
	g_autoptr(GString) quoted = g_string_new(NULL);
	const uint8_t *at = reader->in.at + 1, *end = reader->in.end;

	while (at < end && *at != '"') {
		const uint8_t *start = at;

		while (at < end && *at != '"' && !(*at == '\\' && (end - at < 2 || at[1] == 'n')))
			at += *at == '\\' ? 2 : 1;
		g_string_printf(quoted, "\"%.*s\"", (int)MIN(at - start, LONGEST_EVENT), start);
		at += at < end && *at == '\\' ? MIN(end - at, 2) : 0;

		json_object *line = json_tokener_parse(quoted->str);
		g_autofree char *copy = g_strdup(json_object_get_string(line));

		if (copy && *g_strchomp(copy))
			ftrace_text_line(text, copy);
		json_object_put(line);
		mapped_file_advance(&reader->file, at);
	}
	reader->in.at = at + (at < end);
	ftrace_text_end(text);
}

static void read_members(struct reader *reader)
{
	for (reader->in.at++; peek(reader) == '"';) {
		json_object *key = read_value(reader);
		const char *name = json_object_get_string(key);
		const uint8_t *value = peek(reader) ? reader->in.at : NULL;

		if (value && *value == '[' && g_strcmp0(name, "traceEvents") == 0)
			read_events(reader);
		else if (value && *value == '"' && g_strcmp0(name, "systemTraceEvents") == 0)
			read_system_trace(reader);
		else if (key)
			json_object_put(read_value(reader));
		json_object_put(key);
		if (reader->in.at == value)
			break;
	}
	if (peek(reader) != '}')
		recording_damage(reader->recording, NO_CPU);
}

static bool read_file(struct recording *recording, GError **error)
{
	struct reader reader = { recording };

	if (!mapped_file_open(&reader.file, recording->path, error))
		return false;

	struct slice text = head_text(reader.file.data, reader.file.size);
	struct slice head = { text.text, MIN(text.len, HEAD_BYTES) };

	reader.in = scanner_over(text.text, text.len);
	reader.tokener = json_tokener_new();
	reader.threads = slice_threads_new();
	if (peek(&reader) == '{' &&
	    (slice_has(head, "\"traceEvents\"") || slice_has(head, "\"systemTraceEvents\"")))
		read_members(&reader);
	else
		read_events(&reader);
	slice_threads_finish(&reader.threads, recording);
	json_tokener_free(reader.tokener);
	mapped_file_close(&reader.file);
	return true;
}

#else

static bool read_file(struct recording *recording, GError **error)
{
	return fail(error, ERROR_UNSUPPORTED, "%s: this ttop was built without json-c",
		    recording->path);
}

#endif

const struct file_format format_chrome = { "Chrome JSON", has_magic, .read = read_file };
