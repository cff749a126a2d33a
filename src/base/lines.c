#include "base/lines.h"

#include "base/error.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The rest of a longer line is dropped. */
#define LONGEST_LINE 65536
#define ESCAPE 0x1b

enum encoding {
	BYTES,
	UTF16_LITTLE,
	UTF16_BIG
};

struct lines {
	FILE *file;
	enum encoding encoding;
	GString *line;
	bool is_cut;
};

/* UTF-16 without a byte-order mark is recognised by the zero bytes in its first two characters. */
static enum encoding find_encoding(FILE *file)
{
	uint8_t head[4] = { 1, 1, 1, 1 };
	size_t len = fread(head, 1, sizeof head, file);
	bool is_little = head[0] == 0xff && head[1] == 0xfe,
	     is_big = head[0] == 0xfe && head[1] == 0xff;

	fseek(file,
	      is_little || is_big                                ? 2
	      : len >= 3 && memcmp(head, "\xef\xbb\xbf", 3) == 0 ? 3
								 : 0,
	      SEEK_SET);
	if (is_little || (head[0] && !head[1] && head[2] && !head[3]))
		return UTF16_LITTLE;
	return is_big || (!head[0] && head[1] && !head[2] && head[3]) ? UTF16_BIG : BYTES;
}

struct lines *lines_open(const char *path, GError **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	FILE *file = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(fd, "r")
										   : NULL;

	if (!file) {
		if (fd < 0)
			fail_errno(error, path);
		else
			close(fd);
		fail(error, ERROR_FAILED, "%s: not a regular file", path);
		return NULL;
	}

	struct lines *lines = g_new(struct lines, 1);

	*lines = (struct lines){ file, find_encoding(file), g_string_new(NULL) };
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	fclose(lines->file);
	g_string_free(lines->line, TRUE);
	g_free(lines);
}

static int next_unit(const struct lines *lines)
{
	int first = getc_unlocked(lines->file);

	if (G_LIKELY(lines->encoding == BYTES))
		return first;

	int second = getc_unlocked(lines->file);

	return second == EOF                     ? EOF
	       : lines->encoding == UTF16_LITTLE ? second << 8 | first
						 : first << 8 | second;
}

static void append_unit(struct lines *lines, int unit)
{
	if (lines->encoding == BYTES) {
		g_string_append_c(lines->line, (char)unit);
		return;
	}
	if (unit >= 0xd800 && unit < 0xdc00)
		unit = 0x10000 + ((unit & 0x3ff) << 10 | (next_unit(lines) & 0x3ff));
	g_string_append_unichar(lines->line, (gunichar)unit);
}

/* Removes terminal escape sequences, including the window titles that shell prompts set. */
static void strip_escapes(GString *line)
{
	char *out = memchr(line->str, ESCAPE, line->len);

	if (!out)
		return;
	for (const char *in = out; *in;) {
		if (in[0] == ESCAPE && in[1] == '[') {
			in += 2 + strspn(in + 2, "0123456789;:?");
			in += *in != '\0';
		} else if (in[0] == ESCAPE && in[1] == ']' && strchr(in, '\a')) {
			in = strchr(in, '\a') + 1;
		} else if (in[0] == ESCAPE && in[1] == '(' && in[2]) {
			in += 3;
		} else {
			*out++ = *in++;
		}
	}
	g_string_truncate(line, (size_t)(out - line->str));
}

char *lines_next(struct lines *lines)
{
	GString *line = lines->line;

	for (int unit = 0; unit != EOF;) {
		g_string_truncate(line, 0);
		while ((unit = next_unit(lines)) != EOF && unit != '\n')
			if (unit && line->len < LONGEST_LINE)
				append_unit(lines, unit);
		lines->is_cut = unit == EOF;
		strip_escapes(line);
		/* Text pasted from a web page has no-break spaces. */
		if (strstr(line->str, "\xc2\xa0"))
			g_string_replace(line, "\xc2\xa0", " ", 0);
		/* Concatenated files have a byte-order mark at the start of each part. */
		if (g_str_has_prefix(line->str, "\xef\xbb\xbf"))
			g_string_erase(line, 0, 3);
		if (*g_strchomp(line->str))
			return line->str;
	}
	return NULL;
}

char *lines_read_all(const char *path, GError **error)
{
	struct lines *lines = lines_open(path, error);

	if (!lines)
		return NULL;
	for (int unit; (unit = next_unit(lines)) != EOF;)
		append_unit(lines, unit ? unit : ' ');

	char *text = g_strdup(lines->line->str);

	lines_close(lines);
	return text;
}

bool lines_is_cut(const struct lines *lines)
{
	return lines->is_cut;
}

int64_t lines_offset(const struct lines *lines)
{
	return ftello(lines->file);
}
