#include "input/files/format.h"

#include "base/lines.h"

#include <stdio.h>

#define HEAD_BYTES 512
/* Enough to get past a prompt, a header, or the tail of an entry that rotation cut. */
#define HEAD_LINES 100

/* The first to match wins. */
static const struct file_format *const formats[] = {
	&format_archive, &format_perf_data, &format_trace_dat,   &format_function_graph,
	&format_ftrace,  &format_sysak,     &format_cloud_init,  &format_waagent,
	&format_journal, &format_dmesg_iso, &format_dmesg_ctime, &format_dmesg,
};

const GRegex *compiled(const char *pattern)
{
	static GHashTable *known;

	if (!known)
		known = g_hash_table_new(NULL, NULL);
	GRegex *regex = g_hash_table_lookup(known, pattern);

	if (!regex) {
		/* By default 0x85 ends a line too, and UTF-8 is full of it. */
		regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
		g_assert(regex);
		g_hash_table_insert(known, (char *)pattern, regex);
	}
	return regex;
}

GMatchInfo *match_line(const char *pattern, const char *line)
{
	GMatchInfo *match = NULL;

	if (!g_regex_match(compiled(pattern), line, 0, &match))
		g_clear_pointer(&match, g_match_info_free);
	return match;
}

char *match_text(const GMatchInfo *match, const char *group)
{
	char *text = g_match_info_fetch_named(match, group);

	if (text && !*text)
		g_clear_pointer(&text, g_free);
	return text;
}

int64_t match_int(const GMatchInfo *match, const char *group, int64_t absent)
{
	g_autofree char *text = match_text(match, group);

	return text ? g_ascii_strtoll(text, NULL, 10) : absent;
}

int64_t match_time(const GMatchInfo *match, const char *group, int64_t unit)
{
	g_autofree char *text = match_text(match, group);
	char *at = NULL;
	int64_t ns = text ? g_ascii_strtoll(text, &at, 10) : -1;

	if (ns < 0 || ns >= FOREVER / unit)
		return NONE;
	ns *= unit;
	for (at += *at != '\0'; g_ascii_isdigit(*at); at++)
		ns += (*at - '0') * (unit /= 10);
	return ns;
}

static const struct file_format *format_of_text(const char *path)
{
	struct lines *lines = lines_open(path, NULL);
	const struct file_format *found = NULL;
	const char *line;

	for (int count = 0; lines && !found && count < HEAD_LINES && (line = lines_next(lines));
	     count++)
		for (size_t i = 0; !found && i < G_N_ELEMENTS(formats); i++)
			if (formats[i]->pattern &&
			    g_regex_match(compiled(formats[i]->pattern), line, 0, NULL))
				found = formats[i];
	lines_close(lines);
	return found;
}

const struct file_format *format_of(const char *path)
{
	uint8_t head[HEAD_BYTES];
	FILE *file = fopen(path, "re");

	if (!file)
		return NULL;
	size_t len = fread(head, 1, sizeof head, file);

	fclose(file);
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i]->has_magic && formats[i]->has_magic(head, len))
			return formats[i];
	/* Four zero bytes in a row mean a binary file: not even UTF-16 text has them. */
	return memmem(head, len, "\0\0\0\0", 4) ? NULL : format_of_text(path);
}
