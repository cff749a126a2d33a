/*
 * Takes words and numbers off the front of a string, for the readers that cannot afford a regular
 * expression on each line. A function that returns false leaves `*at` where it was.
 */
#pragma once

#include "base/words.h"

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_name_char(char c)
{
	return g_ascii_isalnum(c) || c == '_';
}

static inline const char *past_spaces(const char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

static inline bool take(const char **at, const char *literal)
{
	const char *next = *at;

	for (; *literal; literal++, next++)
		if (*next != *literal)
			return false;
	*at = next;
	return true;
}

/* Letters, digits and underscores. It may be empty. */
static inline struct slice take_name(const char **at)
{
	const char *start = *at;

	while (is_name_char(**at))
		++*at;
	return slice_between(start, *at);
}

/* A decimal number, which wraps if it is too large. */
static inline bool take_int(const char **at, int64_t *value)
{
	const char *next = *at + (**at == '-');
	uint64_t sum = 0;

	if (!is_digit(*next))
		return false;
	while (is_digit(*next))
		sum = sum * 10 + (uint64_t)(*next++ - '0');
	*value = (int64_t)(**at == '-' ? 0 - sum : sum);
	*at = next;
	return true;
}

/* With or without 0x. */
static inline bool take_hex(const char **at, int64_t *value)
{
	const char *next = *at;
	uint64_t sum = 0;

	take(&next, "0x");
	if (!g_ascii_isxdigit(*next))
		return false;
	for (; g_ascii_isxdigit(*next); next++)
		sum = sum << 4 | (uint64_t)((*next & 0xf) + (*next > '9' ? 9 : 0));
	*value = (int64_t)sum;
	*at = next;
	return true;
}

/* Hexadecimal after 0x, and else decimal. */
static inline bool take_number(const char **at, int64_t *value)
{
	return (*at)[0] == '0' && (*at)[1] == 'x' ? take_hex(at, value) : take_int(at, value);
}

/* A number such as 12.5 as ns, where 1 is `unit` ns. False also if it is too large for a time. */
static inline bool take_time(const char **at, int64_t unit, int64_t *ns)
{
	const char *next = *at;
	int64_t whole, fraction = 0, scale = 1;

	if (*next == '-' || !take_int(&next, &whole) || next - *at > 18 ||
	    __builtin_mul_overflow(whole, unit, &whole) || whole >= FOREVER)
		return false;
	if ((*next == '.' || *next == ',') && is_digit(next[1]))
		for (next++; is_digit(*next); next++)
			if (scale < unit) {
				fraction = fraction * 10 + (*next - '0');
				scale *= 10;
			}
	*ns = whole + fraction * (unit / scale);
	*at = next;
	return true;
}
