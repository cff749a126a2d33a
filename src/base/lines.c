#include "base/lines.h"

#include "base/bytes.h"
#include "base/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES 65536
#define ESCAPE 0x1b
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum encoding {
	UNDECIDED,
	BYTES,
	UTF16_LITTLE,
	UTF16_BIG
};

struct lines {
	int fd; /* -1 once all has been read */
	enum encoding encoding;
	gunichar surrogate; /* the first half of a character of UTF-16, or 0 */
	GString *text;      /* as UTF-8, with no zero in it */
	size_t at;
	bool is_cut, is_skipping, needs_cleaning;
	int64_t shortened;
};

/* UTF-16 without a byte-order mark is recognised by the zero bytes in its first two characters. */
static enum encoding encoding_of(const uint8_t *head, size_t len)
{
	if (len < 4)
		return BYTES;
	if ((head[0] == 0xff && head[1] == 0xfe) || (head[0] && !head[1] && head[2] && !head[3]))
		return UTF16_LITTLE;
	return (head[0] == 0xfe && head[1] == 0xff) || (!head[0] && head[1] && !head[2] && head[3])
		       ? UTF16_BIG
		       : BYTES;
}

static void append_utf16(struct lines *lines, const uint8_t *block, size_t len)
{
	for (size_t i = 0; i + 1 < len; i += 2) {
		gunichar unit = (gunichar)load_number(block + i, 2, lines->encoding == UTF16_BIG);

		if (lines->surrogate)
			unit = 0x10000 + ((lines->surrogate & 0x3ff) << 10 | (unit & 0x3ff));
		lines->surrogate = unit >= 0xd800 && unit < 0xdc00 ? unit : 0;
		if (unit && !lines->surrogate)
			g_string_append_unichar(lines->text, unit);
	}
}

/* A log that was emptied while it was written has a run of zeros, which is left out. */
static void append_block(struct lines *lines, const uint8_t *block, size_t len)
{
	GString *text = lines->text;

	if (!lines->encoding)
		lines->encoding = encoding_of(block, len);
	if (lines->encoding != BYTES)
		append_utf16(lines, block, len);
	for (size_t i = 0, run; lines->encoding == BYTES && i < len; i += run + 1) {
		run = strnlen((const char *)block + i, len - i);
		if (run)
			g_string_append_len(text, (const char *)block + i, (gssize)run);
	}
	lines->needs_cleaning = memchr(text->str, ESCAPE, text->len) ||
				memchr(text->str, (uint8_t)NO_BREAK_SPACE[0], text->len) ||
				memchr(text->str, (uint8_t)BYTE_ORDER_MARK[0], text->len);
}

/* False at the end of the file. */
static bool read_more(struct lines *lines)
{
	uint8_t block[BLOCK_BYTES];
	ssize_t len = lines->fd >= 0 ? read(lines->fd, block, sizeof block) : 0;

	if (len <= 0)
		return false;
	g_string_erase(lines->text, 0, (gssize)lines->at);
	lines->at = 0;
	append_block(lines, block, (size_t)len);
	return true;
}

static struct lines *lines_new(int fd)
{
	return g_memdup2(&(struct lines){ fd, .text = g_string_new(NULL) }, sizeof(struct lines));
}

struct lines *lines_open(const char *path, GError **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		return lines_new(fd);
	if (fd < 0)
		fail_errno(error, path);
	else
		close(fd);
	fail(error, ERROR_FAILED, "%s: not a regular file", path);
	return NULL;
}

struct lines *lines_over(const uint8_t *head, size_t len)
{
	struct lines *lines = lines_new(-1);

	append_block(lines, head, len);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	if (lines->fd >= 0)
		close(lines->fd);
	g_string_free(lines->text, TRUE);
	g_free(lines);
}

/*
 * Removes terminal escape sequences, with the window titles that prompts set, and the byte-order
 * marks of files that were joined. Text pasted from a web page has no-break spaces. Returns the
 * end.
 */
static char *clean(char *line)
{
	char *out = line;

	for (const char *in = line; *in;) {
		if (in[0] == ESCAPE && in[1] == '[') {
			in += 2 + strspn(in + 2, "0123456789;:?");
			in += *in != '\0';
		} else if (in[0] == ESCAPE && in[1] == ']' && strchr(in, '\a')) {
			in = strchr(in, '\a') + 1;
		} else if ((in[0] == ESCAPE && in[1] == '(' && in[2]) ||
			   (out == line && strncmp(in, BYTE_ORDER_MARK, 3) == 0)) {
			in += 3;
		} else if (in[0] == NO_BREAK_SPACE[0] && in[1] == NO_BREAK_SPACE[1]) {
			*out++ = ' ';
			in += 2;
		} else {
			*out++ = *in++;
		}
	}
	return out;
}

/* The length of the next line, once it is all in `text` or has reached the limit. */
static size_t measure_line(struct lines *lines)
{
	size_t len = 0;

	do
		len += strcspn(lines->text->str + lines->at + len, "\r\n");
	while (lines->at + len == lines->text->len && len <= LONGEST_LINE && read_more(lines));
	return len;
}

char *lines_next(struct lines *lines)
{
	for (;;) {
		size_t len = measure_line(lines);
		char *line = lines->text->str + lines->at, *end = line + MIN(len, LONGEST_LINE);
		bool is_rest = lines->is_skipping;

		if (!*line)
			return NULL;
		lines->is_cut = !line[len];
		lines->is_skipping = lines->is_cut && len > LONGEST_LINE;
		lines->at += len + !lines->is_cut;
		if (is_rest)
			continue;
		lines->shortened += len > LONGEST_LINE;
		*end = '\0';
		if (lines->needs_cleaning)
			end = clean(line);
		while (end > line && g_ascii_isspace(end[-1]))
			end--;
		*end = '\0';
		if (end > line)
			return line;
	}
}

char *lines_read_all(const char *path, GError **error)
{
	struct lines *lines = lines_open(path, error);

	if (!lines)
		return NULL;
	while (read_more(lines))
		continue;

	const char *all = lines->text->str;
	char *text = g_strdup(all + (g_str_has_prefix(all, BYTE_ORDER_MARK) ? 3 : 0));

	lines_close(lines);
	return text;
}

bool lines_is_cut(const struct lines *lines)
{
	return lines->is_cut;
}

int64_t lines_shortened(const struct lines *lines)
{
	return lines->shortened;
}
