/* The kernel's console events. Old kernels pass the whole line: "<6>[   12.345678] text\n". */
#pragma once

#include "base/words.h"

/* The message alone. Sets *level to a name such as "err" if the line gives one. */
struct slice console_message(struct slice text, const char **level);
