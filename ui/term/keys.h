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
	K_MOUSE = 1 << 28, /* with a struct mouse in the lower bits */
};

enum mouse_kind {
	MOUSE_CLICK,
	MOUSE_WHEEL_UP,
	MOUSE_WHEEL_DOWN,
	MOUSE_KINDS
};

/* From the top left corner, which is 0, 0. */
struct mouse {
	enum mouse_kind kind;
	int x, y;
};

keycode key_of_mouse(struct mouse mouse);
struct mouse mouse_of_key(keycode key);

#define K_CONTROL(letter) ((letter)&0x1f)

/* Appends the keys for words such as 'w w Down Enter'. Any other word is typed letter by letter. */
void keys_parse(const char *text, GArray *keys);

/* Appends a key's name. */
void key_describe(GString *out, keycode key);

/* The words that keys_parse() would turn into `keys`. The caller frees them. */
char *keys_format(const GArray *keys);
