/*
 * The keys that lead to the present screen, for `ttop screen --keys`. What would write a file is
 * left out, and what depends on the user's own files is replaced by its outcome.
 */
#pragma once

#include "ui/term/keys.h"

struct key_log {
	GArray *keys;
	/* The log's length before the open prompt, and the first overlay. */
	guint before_prompt, before_overlay;
};

void key_log_init(struct key_log *key_log);
void key_log_clear(struct key_log *key_log);

/* Logs a key that was pressed outside a prompt. */
void key_log_key(struct key_log *key_log, keycode key, bool has_overlay);

/* Forgets the key that opened the prompt, or all since the first page or menu opened. */
void key_log_drop_prompt(struct key_log *key_log);
void key_log_drop_overlays(struct key_log *key_log);

/* Adds `opener`, the text, and Enter. */
void key_log_line(struct key_log *key_log, keycode opener, const char *text);
