/* Android's ways of wrapping ftrace's text: atrace -z, and the page that systrace writes. */
#include "base/decompress.h"
#include "base/error.h"
#include "base/lines.h"
#include "input/files/mapping.h"
#include "input/files/unpack.h"

#include <stdio.h>

#define ATRACE_MARK "TRACE:\n\x78"
/* atrace may say what it is doing before its mark. */
#define MARK_WITHIN 256

static const uint8_t *find_mark(const uint8_t *head, size_t len)
{
	return memmem(head, MIN(len, MARK_WITHIN), ATRACE_MARK, strlen(ATRACE_MARK));
}

static bool is_atrace(const uint8_t *head, size_t len)
{
	return find_mark(head, len);
}

static bool write_inflated(void *data, const uint8_t *block, size_t len)
{
	return unpacked_write(data, block, len);
}

static bool unpack_atrace(struct unpacking *job, GError **error)
{
	struct mapped_file file;
	struct unpacked out = { job, .error = error };

	if (!mapped_file_open(&file, job->path, error))
		return false;

	const uint8_t *mark = find_mark(file.data, file.size);
	size_t start = mark ? (size_t)(mark - file.data) + strlen(ATRACE_MARK) - 1 : file.size;
	bool good = inflate_stream(mapped_file_from(&file, start), write_inflated, &out);

	mapped_file_close(&file);
	return unpacked_close(&out) &&
	       (good ||
		fail(error, ERROR_FAILED, "%s, from where it is damaged or cut short", job->path));
}

const struct file_format format_atrace = { "atrace", is_atrace, .unpack = unpack_atrace };

/* The viewer's own code comes first, and is so long that the trace is rarely in the head. */
static bool is_systrace(const uint8_t *head, size_t len)
{
	struct slice text = head_text(head, len);

	return (slice_starts(text, "<!DOCTYPE ") || slice_starts(text, "<!doctype ") ||
		slice_starts(text, "<html")) &&
	       ((len == HEAD_BYTES && slice_has(text, "<script")) ||
		slice_has(text, "class=\"trace-data\"") || slice_has(text, "linuxPerfData = "));
}

enum block {
	NO_BLOCK,
	BLOCK_BEGINS,
	BLOCK_OF_TEXT,
	BLOCK_OF_STRING, /* of JavaScript, in which each line ends with \n\ */
	BLOCK_OF_BASE64
};

static enum block block_begun_by(const char *line)
{
	if (g_str_has_suffix(line, "linuxPerfData = \"\\"))
		return BLOCK_OF_STRING;
	if (!g_regex_match(compiled("^\\s*<script [^>]*(?:\"trace-data\"|\"viewer-data\")[^>]*>$"),
			   line, 0, NULL))
		return NO_BLOCK;
	return strstr(line, "viewer-data") ? BLOCK_OF_BASE64 : BLOCK_BEGINS;
}

static void write_line(struct unpacked *out, enum block block, char *line, int *state, guint *saved)
{
	size_t len = strlen(line);

	if (block == BLOCK_OF_BASE64) {
		g_autofree guchar *bytes = g_malloc(len + 3);

		unpacked_write(out, bytes, g_base64_decode_step(line, len, bytes, state, saved));
		return;
	}

	const char *end = block == BLOCK_OF_STRING ? g_strrstr(line, "\\n") : NULL;

	unpacked_write(out, line, end ? (size_t)(end - line) : len);
	unpacked_write(out, "\n", 1);
}

/* Other blocks hold the recorder's own settings, and lists of processes and cgroups. */
static bool unpack_systrace(struct unpacking *job, GError **error)
{
	struct lines *lines = lines_open(job->path, error);
	struct unpacked out = { job, .error = error };
	enum block block = NO_BLOCK;
	guint saved = 0;
	int state = 0;

	for (char *line; lines && !out.has_failed && (line = lines_next(lines));) {
		if (block == BLOCK_BEGINS)
			block = g_str_has_prefix(line, "# tracer") || format_ftrace.has_line(line)
					? BLOCK_OF_TEXT
					: NO_BLOCK;
		if (block == NO_BLOCK) {
			block = block_begun_by(line);
		} else if (strstr(line, "</script>")) {
			unpacked_close(&out);
			block = NO_BLOCK;
			state = 0;
		} else if (!g_str_equal(line, "\";")) {
			write_line(&out, block, line, &state, &saved);
		}
	}
	lines_close(lines);
	return lines && unpacked_close(&out) &&
	       (out.files || fail(error, ERROR_FAILED, "%s: the page holds no trace", job->path));
}

const struct file_format format_systrace = { "systrace", is_systrace, .unpack = unpack_systrace };
