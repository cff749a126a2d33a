/* A key is a Unicode character, a control code, or one of these. */
#pragma once

#include "base/base.h"

typedef gunichar keycode;

enum {
	K_NONE = 0,
	K_TAB = '\t',
	K_ENTER = '\n',
	K_ESCAPE = 27,
	K_BACKSPACE = 127,
	K_UP = 0x110000,
	K_DOWN,
	K_LEFT,
	K_RIGHT,
	K_PAGE_UP,
	K_PAGE_DOWN,
	K_HOME,
	K_END,
	K_DELETE,
	K_BACK_TAB,
	K_F1,
	K_RESIZE,
};

#define K_CONTROL(letter) ((letter)&0x1f)

/* Appends the keys for words such as 'w w Down Enter'. Any other word is typed letter by letter. */
void keys_parse(const char *text, GArray *keys);

/* Appends a key's name. */
void key_describe(GString *out, keycode key);
