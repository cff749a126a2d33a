#include "base/patterns.h"

#include "base/take.h"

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

struct slice match_slice(const GMatchInfo *match, const char *group)
{
	int start, end;

	return g_match_info_fetch_named_pos(match, group, &start, &end) && start >= 0
		       ? (struct slice){ g_match_info_get_string(match) + start,
					 (size_t)(end - start) }
		       : slice_of("");
}

char *match_text(const GMatchInfo *match, const char *group)
{
	struct slice text = match_slice(match, group);

	return text.len ? slice_dup(text) : NULL;
}

/* A number is read from a copy, since digits of the next group may follow it. */
#define NUMBER_SIZE 48

static const char *copy_number(const GMatchInfo *match, const char *group, char *copy)
{
	struct slice text = match_slice(match, group);
	size_t len = MIN(text.len, NUMBER_SIZE - 1);

	copy[len] = '\0';
	return memcpy(copy, text.text, len);
}

int64_t match_int(const GMatchInfo *match, const char *group, int64_t absent)
{
	char copy[NUMBER_SIZE];

	return *copy_number(match, group, copy) ? g_ascii_strtoll(copy, NULL, 10) : absent;
}

int64_t match_time(const GMatchInfo *match, const char *group, int64_t unit)
{
	char copy[NUMBER_SIZE];
	const char *at = copy_number(match, group, copy);
	int64_t ns;

	return take_time(&at, unit, &ns) ? ns : NONE;
}
