/* Numbers as people read and type them. */
#pragma once

#include "base/base.h"

/* Returned by value, so that a call can be an argument: format_bytes(n).text. */
struct short_text {
	char text[48];
};

/* Whether microseconds are "µs" or "us". Set once, before any other thread starts. */
void units_use_unicode(bool unicode);

/* Three significant digits: "81.2 ms". */
struct short_text format_duration(int64_t ns);

/* "1.25 MiB". */
struct short_text format_bytes(int64_t bytes);

/* "10,085,645". */
struct short_text format_count(int64_t count);

/* Seconds from the start with `digits` decimals, in groups of three if `grouped`. */
struct short_text format_time(int64_t ns, int digits, bool grouped);

/* The local time of day, "14:03:07.250", and the date, "2026-12-25", of epoch nanoseconds. */
struct short_text format_clock(int64_t epoch, int digits);
struct short_text format_date(int64_t epoch);

/* A trace with no time of day counts from its boot, and so seems to be from 1970. */
static inline bool is_dated(int64_t epoch)
{
	return epoch > SECOND * 3600 * 24 * 365;
}

/* The least of 1, 2, 5, 10, 20 and so on that is `least` or more. */
int64_t round_step(int64_t least);

/* The decimals that a time needs to tell apart two instants `step` ns from each other. */
int digits_for_step(int64_t step);

/*
 * Reads "1.5s", "250ms", "30us", "14:03:07.250" or epoch nanoseconds, as ns from `start`.
 * `span` is the trace's length, which picks the day that a time of day falls on.
 */
bool parse_time(const char *text, int64_t start, int64_t span, int64_t *ns, GError **error);

/* Reads "1.5s", "250ms" or "30us". */
bool parse_duration(const char *text, int64_t *ns, GError **error);
