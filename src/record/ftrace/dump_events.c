#include "record/ftrace/dump_events.h"

#include "base/words.h"

#include <unistd.h>

#define LONGEST_TEXT 1000
#define LONGEST_DELTA ((1 << 27) - 1)

/* The kernel numbers its own events from the bottom up. */
#define FIRST_ID (UINT16_MAX - DUMP_EVENTS)

static const struct layout {
	const char *name, *numbers, *texts;
} layouts[DUMP_EVENTS] = {
	[DUMP_PROCESS] = { "process", "tid pid ppid type status", "name" },
	[DUMP_PID_NAMESPACE] = { "pid_namespace", "tid vtid vpid ns_level ns_inum" },
	[DUMP_CGROUP] = { "cgroup", "tid", "path" },
	[DUMP_FILE] = { "file", "pid fd flags", "filename" },
	[DUMP_SOCKET] = { "socket", "pid fd is_accepted", "kind local peer" },
	[DUMP_MAPPING] = { "mapping", "pid baddr memsz is_pic", "path" },
	[DUMP_BLOCK_DEVICE] = { "block_device", "dev", "diskname" },
};

/* An event whose length is in a word of its own, as in the kernel's ring_buffer.h. */
struct event_header {
	uint32_t type_len : 5, time_delta : 27;
	uint32_t length; /* of this word and the record */
};

struct common_fields {
	uint16_t type;
	uint8_t flags, preempt_count;
	int32_t pid;
};

static size_t count_words(const char *list)
{
	size_t count = 0;

	for (struct slice word; next_word(&list, &word);)
		count++;
	return count;
}

static void append_zeros(struct bytes *bytes, size_t count)
{
	memset(bytes_reserve(bytes, count), 0, count);
	bytes->len += count;
}

/* After the numbers, each text has a word with its length and its place in the record. */
static void pack(struct bytes *record, enum dump_event event, const int64_t *numbers,
		 const char *const *texts)
{
	size_t count = count_words(layouts[event].texts);

	bytes_append(record, &(struct common_fields){ (uint16_t)(FIRST_ID + event) },
		     sizeof(struct common_fields));
	bytes_append(record, numbers, count_words(layouts[event].numbers) * sizeof *numbers);

	size_t places = record->len;

	append_zeros(record, count * sizeof(uint32_t));
	for (size_t i = 0; i < count; i++) {
		size_t len = strnlen(texts[i], LONGEST_TEXT);
		uint32_t place = (uint32_t)((len + 1) << 16 | record->len);

		memcpy(record->data + places + i * sizeof place, &place, sizeof place);
		bytes_append(record, texts[i], len);
		append_zeros(record, 1);
	}
	append_zeros(record, -record->len % sizeof(uint32_t));
}

void dump_flush(struct dump_writer *writer)
{
	struct bytes *page = &writer->page;

	if (!page->len)
		return;

	uint64_t length = page->len - sizeof(uint64_t) - writer->shape.long_size;
	size_t high_part =
		G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof length - writer->shape.long_size : 0;

	memcpy(page->data + sizeof(uint64_t), (const char *)&length + high_part,
	       writer->shape.long_size);
	append_zeros(page, writer->shape.size - page->len);
	/* If the disk is full, the trace has less of the dump, and saving it reports the cause. */
	if (write(writer->fd, page->data, page->len) < 0)
		writer->fd = -1;
	page->len = 0;
}

void dump_add(struct dump_writer *writer, enum dump_event event, int64_t ts, const int64_t *numbers,
	      const char *const *texts)
{
	struct bytes record = { 0 }, *page = &writer->page;

	pack(&record, event, numbers, texts);
	if (page->len + sizeof(struct event_header) + record.len > writer->shape.size ||
	    ts - writer->last_ts > LONGEST_DELTA)
		dump_flush(writer);
	if (!page->len) {
		bytes_append(page, &ts, sizeof ts);
		append_zeros(page, writer->shape.long_size);
		writer->last_ts = ts;
	}

	struct event_header header = { 0, (uint32_t)(ts - writer->last_ts) & LONGEST_DELTA,
				       (uint32_t)(record.len + sizeof header.length) };

	bytes_append(page, &header, sizeof header);
	bytes_append(page, record.data, record.len);
	writer->last_ts = ts;
	bytes_clear(&record);
}

struct format_parts {
	GString *fields, *pattern, *arguments;
	size_t offset;
};

static void describe(struct format_parts *parts, const char *names, bool is_text)
{
	size_t size = is_text ? sizeof(uint32_t) : sizeof(int64_t);

	for (struct slice word; next_word(&names, &word); parts->offset += size) {
		g_autofree char *name = slice_dup(word);

		g_string_append_printf(
			parts->fields, "\tfield:%s %s;\toffset:%zu;\tsize:%zu;\tsigned:1;\n",
			is_text ? "__data_loc char[]" : "s64", name, parts->offset, size);
		g_string_append_printf(parts->pattern, "%s%s=%s", parts->pattern->len ? " " : "",
				       name, is_text ? "%s" : "%lld");
		g_string_append_printf(parts->arguments, ", %s%s%s",
				       is_text ? "__get_str(" : "REC->", name, is_text ? ")" : "");
	}
}

char *dump_format(enum dump_event event)
{
	g_autoptr(GString) fields = g_string_new(NULL);
	g_autoptr(GString) pattern = g_string_new(NULL);
	g_autoptr(GString) arguments = g_string_new(NULL);
	struct format_parts parts = { fields, pattern, arguments, sizeof(struct common_fields) };

	describe(&parts, layouts[event].numbers, false);
	describe(&parts, layouts[event].texts, true);
	return g_strdup_printf(
		"name: %s\nID: %d\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
		"%s\nprint fmt: \"%s\"%s\n",
		layouts[event].name, FIRST_ID + event, fields->str, pattern->str, arguments->str);
}
