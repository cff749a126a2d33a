/*
 * The keys that lead to the present screen, for `ttop screen --keys`. What would write a file is
 * left out, and what depends on the user's own files is replaced by its outcome.
 */
#pragma once

#include "ui/term/keys.h"

struct journal {
	GArray *keys;
	guint before_prompt, before_overlay; /* its length when there last was none */
};

void journal_init(struct journal *journal);
void journal_clear(struct journal *journal);

/* A key that was pressed outside a prompt. */
void journal_key(struct journal *journal, keycode key, bool has_overlay);

/* Forgets the key that opened the prompt, or all since the first page or menu opened. */
void journal_drop_prompt(struct journal *journal);
void journal_drop_overlays(struct journal *journal);

/* Adds `opener`, the text, and Enter. */
void journal_line(struct journal *journal, keycode opener, const char *text);
