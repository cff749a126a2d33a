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
