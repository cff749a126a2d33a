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

#define SIDE_BITS 12
#define SIDE_MASK ((1U << SIDE_BITS) - 1)

static const char *const mouse_names[MOUSE_KINDS] = { "Click:", "WheelUp:", "WheelDown:" };

keycode key_of_mouse(struct mouse mouse)
{
	return K_MOUSE | mouse.kind << 2 * SIDE_BITS |
	       MIN((unsigned)mouse.y, SIDE_MASK) << SIDE_BITS | MIN((unsigned)mouse.x, SIDE_MASK);
}

struct mouse mouse_of_key(keycode key)
{
	return (struct mouse){ (key - K_MOUSE) >> 2 * SIDE_BITS, (int)(key & SIDE_MASK),
			       (int)(key >> SIDE_BITS & SIDE_MASK) };
}

/* As in "Click:40,7". */
static keycode named_mouse(const char *word)
{
	if (!g_regex_match_simple("^[A-Za-z]+:[0-9]{1,4},[0-9]{1,4}$", word, G_REGEX_RAW, 0))
		return K_NONE;
	for (enum mouse_kind kind = 0; kind < MOUSE_KINDS; kind++)
		if (g_str_has_prefix(word, mouse_names[kind]))
			return key_of_mouse((struct mouse){
				kind, (int)g_ascii_strtoll(strchr(word, ':') + 1, NULL, 10),
				(int)g_ascii_strtoll(strchr(word, ',') + 1, NULL, 10) });
	return K_NONE;
}

static keycode named_key(const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (g_str_equal(word, names[i].name))
			return names[i].key;
	if (strlen(word) == 3 && g_str_has_prefix(word, "C-") && g_ascii_isalpha(word[2]))
		return (keycode)K_CONTROL(word[2]);
	return named_mouse(word);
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
	if (key & K_MOUSE)
		g_string_append_printf(out, "%s%d,%d", mouse_names[mouse_of_key(key).kind],
				       mouse_of_key(key).x, mouse_of_key(key).y);
	else if (key < ' ')
		g_string_append_printf(out, "C-%c", (int)key + 'a' - 1);
	else
		g_string_append_unichar(out, key);
}

/* Splits typed letters that happen to spell a key's name, so that they are not read as that key. */
static void end_word(GString *out, GString *word)
{
	if (named_key(word->str))
		g_string_insert_c(word, 1, ' ');
	if (word->len)
		g_string_append_printf(out, "%s ", word->str);
	g_string_truncate(word, 0);
}

char *keys_format(const GArray *keys)
{
	g_autoptr(GString) word = g_string_new(NULL);
	GString *out = g_string_new(NULL);

	for (guint i = 0; i < keys->len; i++) {
		keycode key = g_array_index(keys, keycode, i);

		if (key > ' ' && key < K_UP && key != K_BACKSPACE) {
			g_string_append_unichar(word, key);
		} else if (key >= ' ' || key <= K_ESCAPE) {
			end_word(out, word);
			key_describe(out, key);
			g_string_append_c(out, ' ');
		}
	}
	end_word(out, word);
	return g_strchomp(g_string_free(out, FALSE));
}
