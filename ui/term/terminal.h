/* The terminal, through ncurses, which nothing else uses. There is only one. */
#pragma once

#include "ui/term/canvas.h"
#include "ui/term/keys.h"

bool terminal_open(GError **error);

/* Puts the terminal back as it was. Fatal signals do that too. */
void terminal_close(void);

void terminal_size(int *width, int *height);

/* Notices a new size of the window, even if its signal was missed. */
bool terminal_has_resized(void);

/* Never waits: K_NONE if no key has been typed. */
keycode terminal_key(void);

/* Sends only what differs from the last frame. `caret` is a column of the last line, or -1. */
void terminal_show(struct canvas canvas, int caret);

/* Makes the next frame redraw the whole screen. */
void terminal_forget(void);

/* Offers text to the clipboard of the user's own machine. False if the terminal has no such way. */
bool terminal_copy(const char *text);
