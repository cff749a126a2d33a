/* journalctl's JSON in each of its layouts, and dmesg's. */
#include "base/error.h"
#include "input/files/log.h"

#define DMESG_LIST "\"dmesg\": ["

static bool has_magic(const uint8_t *head, size_t len)
{
	struct slice text = head_text(head, len);

	return (slice_starts(text, "{") || slice_starts(text, "data: {") ||
		slice_starts(text, "\x1e{") || slice_starts(text, "[")) &&
	       (slice_has(text, "\"__REALTIME_TIMESTAMP\"") || slice_has(text, DMESG_LIST));
}

#ifdef HAVE_JSON_C

#include "base/json.h"
#include "base/take.h"
#include "dialect/console.h"
#include "input/files/mapping.h"

#define LONGEST_ENTRY (16 << 20)

/*
 * The journal gives text that is not printable as a list of bytes, and repeated fields as a list.
 */
static void append_text(GString *out, json_object *value)
{
	size_t count =
		json_object_is_type(value, json_type_array) ? json_object_array_length(value) : 0;

	if (value && !count)
		g_string_append(out, json_object_get_string(value));
	for (size_t i = 0; i < count; i++) {
		json_object *item = json_object_array_get_idx(value, i);

		if (!json_object_is_type(item, json_type_int))
			append_text(out, i ? NULL : item);
		else if ((uint8_t)json_object_get_int(item))
			g_string_append_c(out, (char)json_object_get_int(item));
	}
}

static json_object *either(json_object *object, const char *name, const char *other)
{
	return json_member(object, name) ? json_member(object, name) : json_member(object, other);
}

static bool add_entry(struct log *log, json_object *object)
{
	g_autoptr(GString) origin = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	bool is_dmesg = json_member(object, "msg");
	const char *time = json_object_get_string(either(object, "__REALTIME_TIMESTAMP", "time"));
	const char *host = json_object_get_string(json_member(object, "_HOSTNAME"));
	json_object *priority = either(object, "PRIORITY", "pri"),
		    *pid = json_member(object, "_PID");
	struct log_entry entry = {
		.clock = is_dmesg ? LOG_SINCE_BOOT : LOG_EPOCH,
		.source = is_dmesg ? "dmesg" : "journal",
		.level = priority ? level_of_priority(json_object_get_int(priority)) : "",
		.host = host ? g_intern_string(host) : NULL,
		.is_kernels = is_dmesg
	};

	if (!time || !take_time(&time, is_dmesg ? SECOND : MICROSECOND, &entry.ts))
		return false;
	append_text(origin, either(object, "SYSLOG_IDENTIFIER", "_COMM"));
	if (origin->len && pid)
		g_string_append_printf(origin, "[%s]", json_object_get_string(pid));
	append_text(text, either(object, "MESSAGE", "msg"));
	log_add(log, entry, slice_of(origin->str), slice_of(text->str));
	return true;
}

/* Each entry is an object, whatever stands between them. */
static bool read_log(struct log *log, GError **error)
{
	struct mapped_file file;

	if (!mapped_file_open(&file, log->path, error))
		return false;

	json_tokener *tokener = json_tokener_new();
	const uint8_t *list = memmem(file.data, MIN(file.size, 64), DMESG_LIST, strlen(DMESG_LIST));
	const uint8_t *end = file.data + file.size;

	for (const uint8_t *at = list ? list : file.data;
	     (at = memchr(at, '{', (size_t)(end - at)));) {
		json_object *object = json_tokener_parse_ex(tokener, (const char *)at,
							    (int)MIN(end - at, LONGEST_ENTRY));

		log->unread += !object || !add_entry(log, object);
		at += object ? json_tokener_get_parse_end(tokener) : 1;
		json_object_put(object);
		json_tokener_reset(tokener);
		mapped_file_advance(&file, at);
	}
	json_tokener_free(tokener);
	mapped_file_close(&file);
	return true;
}

#else

static bool read_log(struct log *log, GError **error)
{
	return fail(error, ERROR_UNSUPPORTED, "%s: this ttop was built without json-c", log->path);
}

#endif

const struct file_format format_log_json = { "journal", has_magic, .read_log = read_log };
