/* Pieces of text that need not end with a zero, and lists of words with spaces between them. */
#pragma once

#include "base/base.h"

struct slice {
	const char *text;
	size_t len;
};

static inline struct slice slice_of(const char *text)
{
	return (struct slice){ text, strlen(text) };
}

static inline struct slice slice_between(const char *start, const char *end)
{
	return (struct slice){ start, (size_t)(end - start) };
}

static inline bool slice_is(struct slice slice, const char *text)
{
	return slice.len == strlen(text) && memcmp(slice.text, text, slice.len) == 0;
}

static inline bool slice_starts(struct slice slice, const char *start)
{
	return slice.len >= strlen(start) && memcmp(slice.text, start, strlen(start)) == 0;
}

static inline bool slice_ends(struct slice slice, const char *end)
{
	return slice.len >= strlen(end) &&
	       memcmp(slice.text + slice.len - strlen(end), end, strlen(end)) == 0;
}

/* Without white space at either end. */
static inline struct slice slice_strip(struct slice slice)
{
	while (slice.len && g_ascii_isspace(*slice.text))
		slice = (struct slice){ slice.text + 1, slice.len - 1 };
	while (slice.len && g_ascii_isspace(slice.text[slice.len - 1]))
		slice.len--;
	return slice;
}

/* What follows a path's last slash. */
static inline struct slice slice_basename(struct slice path)
{
	const char *slash = path.len ? memrchr(path.text, '/', path.len) : NULL;

	return slash ? slice_between(slash + 1, path.text + path.len) : path;
}

/* The caller frees it. */
static inline char *slice_dup(struct slice slice)
{
	return g_strndup(slice.text, slice.len);
}

static inline const char *slice_intern(struct slice slice)
{
	g_autofree char *text = slice_dup(slice);

	return g_intern_string(text);
}

/* Takes the first word off *list, which may be NULL. False if there is none. */
static inline bool next_word(const char **list, struct slice *word)
{
	if (!*list)
		return false;
	*word = (struct slice){ *list, strcspn(*list, " ") };
	*list += word->len + (word->text[word->len] == ' ');
	return word->len > 0;
}

static inline bool has_word(const char *list, struct slice wanted)
{
	for (struct slice word; next_word(&list, &word);)
		if (word.len == wanted.len && memcmp(word.text, wanted.text, word.len) == 0)
			return true;
	return false;
}

/* Whether `text` starts with one of the words. */
static inline bool starts_with_word(const char *text, const char *list)
{
	for (struct slice word; next_word(&list, &word);)
		if (strncmp(text, word.text, word.len) == 0)
			return true;
	return false;
}

/*
 * As g_str_has_prefix(), for what runs at each event: most texts are told apart without a call.
 * `prefix` has two characters or more.
 */
static inline bool starts_with(const char *text, const char *prefix)
{
	return text[0] == prefix[0] && text[1] == prefix[1] && g_str_has_prefix(text, prefix);
}
