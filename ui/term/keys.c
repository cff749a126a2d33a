#include "ui/term/keys.h"

/* A key's first name is the one that is shown. The others are tmux's. */
static const struct {
	const char *name;
	keycode key;
} names[] = {
	{ "Up", K_UP },
	{ "Down", K_DOWN },
	{ "Left", K_LEFT },
	{ "Right", K_RIGHT },
	{ "Enter", K_ENTER },
	{ "Return", K_ENTER },
	{ "Esc", K_ESCAPE },
	{ "Escape", K_ESCAPE },
	{ "Tab", K_TAB },
	{ "BTab", K_BACK_TAB },
	{ "Space", ' ' },
	{ "Backspace", K_BACKSPACE },
	{ "BSpace", K_BACKSPACE },
	{ "PgUp", K_PAGE_UP },
	{ "PageUp", K_PAGE_UP },
	{ "PPage", K_PAGE_UP },
	{ "PgDn", K_PAGE_DOWN },
	{ "PageDown", K_PAGE_DOWN },
	{ "NPage", K_PAGE_DOWN },
	{ "Home", K_HOME },
	{ "End", K_END },
	{ "Delete", K_DELETE },
	{ "DC", K_DELETE },
	{ "F1", K_F1 },
};

static keycode named_key(const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (g_str_equal(word, names[i].name))
			return names[i].key;
	if (strlen(word) == 3 && g_str_has_prefix(word, "C-") && g_ascii_isalpha(word[2]))
		return (keycode)K_CONTROL(word[2]);
	return K_NONE;
}

void keys_parse(const char *text, GArray *keys)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_auto(GStrv) words = g_strsplit_set(valid, " \n", -1);

	for (char **word = words; *word; word++) {
		keycode key = named_key(*word);

		if (key)
			g_array_append_val(keys, key);
		for (const char *at = key ? "" : *word; *at; at = g_utf8_next_char(at))
			g_array_append_vals(keys, &(keycode){ g_utf8_get_char(at) }, 1);
	}
}

void key_describe(GString *out, keycode key)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (names[i].key == key) {
			g_string_append(out, names[i].name);
			return;
		}
	if (key < ' ')
		g_string_append_printf(out, "C-%c", (int)key + 'a' - 1);
	else
		g_string_append_unichar(out, key);
}
