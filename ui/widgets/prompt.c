#include "ui/widgets/prompt.h"

void prompt_init(struct prompt *prompt, const char *label)
{
	*prompt = (struct prompt){ label, g_string_new(NULL),
				   .history = g_ptr_array_new_with_free_func(g_free) };
}

void prompt_clear(struct prompt *prompt)
{
	g_string_free(prompt->text, TRUE);
	g_ptr_array_unref(prompt->history);
	g_free(prompt->choices);
}

static void set_text(struct prompt *prompt, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	g_string_assign(prompt->text, valid);
	prompt->caret = prompt->text->len;
}

void prompt_start(struct prompt *prompt, const char *text)
{
	set_text(prompt, text);
	prompt->recalled = prompt->history->len;
}

static size_t before(const struct prompt *prompt, size_t at)
{
	return at ? (size_t)(g_utf8_prev_char(prompt->text->str + at) - prompt->text->str) : 0;
}

static size_t after(const struct prompt *prompt, size_t at)
{
	return at < prompt->text->len
		       ? (size_t)(g_utf8_next_char(prompt->text->str + at) - prompt->text->str)
		       : at;
}

static size_t word_start(const struct prompt *prompt, size_t at)
{
	while (at &&
	       (g_ascii_isalnum(prompt->text->str[at - 1]) || prompt->text->str[at - 1] == '_'))
		at--;
	return at;
}

static void erase(struct prompt *prompt, size_t from, size_t to)
{
	g_string_erase(prompt->text, (gssize)from, (gssize)(to - from));
	prompt->caret = from;
}

static void recall(struct prompt *prompt, int step)
{
	const GPtrArray *history = prompt->history;

	prompt->recalled = (guint)CLAMP((int)prompt->recalled + step, 0, (int)history->len);
	set_text(prompt, prompt->recalled < history->len ? history->pdata[prompt->recalled] : "");
}

static void remember(struct prompt *prompt)
{
	guint index;

	if (g_ptr_array_find_with_equal_func(prompt->history, prompt->text->str, g_str_equal,
					     &index))
		g_ptr_array_remove_index(prompt->history, index);
	if (prompt->text->len)
		g_ptr_array_add(prompt->history, g_strdup(prompt->text->str));
}

static void edit(struct prompt *prompt, keycode key)
{
	size_t caret = prompt->caret;

	if (key == K_BACKSPACE)
		erase(prompt, before(prompt, caret), caret);
	else if (key == K_DELETE || key == K_CONTROL('d'))
		erase(prompt, caret, after(prompt, caret));
	else if (key == K_CONTROL('u'))
		erase(prompt, 0, caret);
	else if (key == K_CONTROL('k'))
		erase(prompt, caret, prompt->text->len);
	else if (key == K_CONTROL('w'))
		erase(prompt, word_start(prompt, before(prompt, caret)), caret);
	else if (key == K_LEFT || key == K_RIGHT)
		prompt->caret = key == K_LEFT ? before(prompt, caret) : after(prompt, caret);
	else if (key == K_HOME || key == K_CONTROL('a'))
		prompt->caret = 0;
	else if (key == K_END || key == K_CONTROL('e'))
		prompt->caret = prompt->text->len;
	else if (key == K_UP || key == K_DOWN)
		recall(prompt, key == K_UP ? -1 : 1);
	else if (key < K_UP && g_unichar_validate(key) && !g_unichar_iscntrl(key)) {
		g_string_insert_unichar(prompt->text, (gssize)caret, key);
		prompt->caret = after(prompt, caret);
	}
}

enum prompt_result prompt_key(struct prompt *prompt, keycode key)
{
	g_clear_pointer(&prompt->choices, g_free);
	if (key == K_ESCAPE || key == K_CONTROL('g') || (key == K_BACKSPACE && !prompt->text->len))
		return PROMPT_CANCELLED;
	if (key == K_ENTER) {
		remember(prompt);
		return PROMPT_ACCEPTED;
	}
	edit(prompt, key);
	return PROMPT_EDITING;
}

void prompt_complete(struct prompt *prompt, const GPtrArray *words)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) choices = g_string_new(NULL);
	size_t start = word_start(prompt, prompt->caret), typed = prompt->caret - start, shared = 0;
	const char *first = NULL;

	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];

		if (g_ascii_strncasecmp(word, prompt->text->str + start, typed) != 0 ||
		    !g_str_is_ascii(word) || !g_hash_table_add(seen, (char *)word))
			continue;
		shared = first ? shared : strlen(word);
		first = first ? first : word;
		while (g_ascii_strncasecmp(word, first, shared) != 0)
			shared--;
		g_string_append_printf(choices, "%s  ", word);
	}
	if (!first)
		return;
	g_string_insert_len(prompt->text, (gssize)prompt->caret, first + typed,
			    (gssize)(shared - typed));
	prompt->caret = start + shared;
	g_free(prompt->choices);
	prompt->choices = g_hash_table_size(seen) > 1 ? g_strdup(choices->str) : NULL;
}

int prompt_draw(const struct prompt *prompt, struct canvas line)
{
	int x = canvas_text(line, 1, 0, prompt->label, INK_ACCENT | LOOK_BOLD);
	g_autofree char *head = g_strndup(prompt->text->str, prompt->caret);
	const char *shown = head;

	while (*shown && x + canvas_measure(shown) >= line.width - 1)
		shown = g_utf8_next_char(shown);
	canvas_text(line, x, 0, prompt->text->str + (shown - head), INK_PLAIN);
	return MIN(x + canvas_measure(shown), line.width - 1);
}
