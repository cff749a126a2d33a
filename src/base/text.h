/* Keeps text from a trace, which may hold any bytes, harmless wherever it is shown. */
#pragma once

#include "base/base.h"

/* Appends valid UTF-8 in which controls, invisible formatting and bad bytes read as \x1b. */
void text_append_safe(GString *out, const char *text, size_t len);

/* The same for a C string. The caller frees the result. */
char *text_safe(const char *text);

/* Appends a quoted JSON string. It is valid UTF-8 and holds no raw control code. */
void text_append_json(GString *out, const char *text, size_t len);

/* Appends a JSON number that reads back as the same double, or null if there is none. */
void text_append_real(GString *out, double value);

void text_append_int(GString *out, int64_t value);

/* Terminal columns that a character, or safe text, takes. */
int text_char_width(gunichar c);
int text_width(const char *safe);

/*
 * Makes `text` safe and fits it in `width` by putting "…" in place of what follows its first `kept`
 * bytes. The caller frees the result.
 */
char *text_elide(const char *text, size_t kept, int width);

/*
 * Wraps `text` at spaces and appends the safe lines, which the array must free. Every line but the
 * first is indented by `hang` columns.
 */
void text_wrap(GPtrArray *lines, const char *text, int width, int hang);

/* Whether `text` holds `part`, ignoring ASCII case. */
bool text_contains(const char *text, const char *part);

/* "s" unless the count is 1. */
const char *text_plural(int64_t count);

/* Prints "ttop: MESSAGE" as one safe line on standard error. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
