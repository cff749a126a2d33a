#include "ui/app/key_log.h"

void journal_init(struct journal *journal)
{
	*journal = (struct journal){ g_array_new(FALSE, FALSE, sizeof(keycode)) };
}

void journal_clear(struct journal *journal)
{
	g_array_unref(journal->keys);
}

static void add(struct journal *journal, keycode key)
{
	g_array_append_val(journal->keys, key);
}

void journal_key(struct journal *journal, keycode key, bool has_overlay)
{
	journal->before_prompt = journal->keys->len;
	if (!has_overlay)
		journal->before_overlay = journal->keys->len;
	add(journal, key);
}

void journal_drop_prompt(struct journal *journal)
{
	g_array_set_size(journal->keys, MIN(journal->before_prompt, journal->keys->len));
}

void journal_drop_overlays(struct journal *journal)
{
	g_array_set_size(journal->keys, MIN(journal->before_overlay, journal->keys->len));
}

void journal_line(struct journal *journal, keycode opener, const char *text)
{
	add(journal, opener);
	for (; *text; text = g_utf8_next_char(text))
		add(journal, g_utf8_get_char(text));
	add(journal, K_ENTER);
}
