#include "ui/app/key_log.h"

void key_log_init(struct key_log *key_log)
{
	*key_log = (struct key_log){ g_array_new(FALSE, FALSE, sizeof(keycode)) };
}

void key_log_clear(struct key_log *key_log)
{
	g_array_unref(key_log->keys);
}

static void add(struct key_log *key_log, keycode key)
{
	g_array_append_val(key_log->keys, key);
}

void key_log_key(struct key_log *key_log, keycode key, bool has_overlay)
{
	key_log->before_prompt = key_log->keys->len;
	if (!has_overlay)
		key_log->before_overlay = key_log->keys->len;
	add(key_log, key);
}

void key_log_drop_prompt(struct key_log *key_log)
{
	g_array_set_size(key_log->keys, MIN(key_log->before_prompt, key_log->keys->len));
}

void key_log_drop_overlays(struct key_log *key_log)
{
	g_array_set_size(key_log->keys, MIN(key_log->before_overlay, key_log->keys->len));
}

void key_log_line(struct key_log *key_log, keycode opener, const char *text)
{
	add(key_log, opener);
	for (; *text; text = g_utf8_next_char(text))
		add(key_log, g_utf8_get_char(text));
	add(key_log, K_ENTER);
}
