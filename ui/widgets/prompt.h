/* A line that the user edits, with history and completion. */
#pragma once

#include "ui/term/canvas.h"
#include "ui/term/keys.h"

enum prompt_result {
	PROMPT_EDITING,
	PROMPT_ACCEPTED,
	PROMPT_CANCELLED
};

struct prompt {
	const char *label;
	GString *text;
	size_t caret; /* in bytes */
	GPtrArray *history;
	guint recalled;
	char *choices; /* what Tab could complete to, to be shown; or NULL */
};

void prompt_init(struct prompt *prompt, const char *label);
void prompt_clear(struct prompt *prompt);

void prompt_start(struct prompt *prompt, const char *text);
enum prompt_result prompt_key(struct prompt *prompt, keycode key);

/* Completes the word before the caret as far as `words` agree. */
void prompt_complete(struct prompt *prompt, const GPtrArray *words);

/* Returns the caret's column. */
int prompt_draw(const struct prompt *prompt, struct canvas line);
