/* Dates and time zones as logs and users write them. */
#pragma once

#include "input/files/format.h"

/* Parts of patterns, with the groups that the functions below read. */
#define STAMP_DATE "(?<year>\\d{4})[-/](?<month>\\d\\d)[-/](?<day>\\d\\d)"
#define STAMP_TIME "(?<hour>\\d\\d):(?<minute>\\d\\d):(?<second>\\d\\d(?:[.,]\\d+)?)"
#define STAMP_ZONE "(?<zone>Z|[-+]\\d\\d:?\\d\\d)"

/* Since midnight. NONE if the match has no such time. */
int64_t stamp_time_of_day(const GMatchInfo *match);

/* From 1, by its number or by its name in one of the usual languages. Or 0. */
int stamp_month(const GMatchInfo *match);

/* The start of a day as epoch ns, as if in UTC. NONE if there is no such day. */
int64_t stamp_of_day(int64_t year, int month, int64_t day);

/* The date and time in a match as epoch ns, as if in UTC. NONE if there is no such time. */
int64_t stamp_read(const GMatchInfo *match);

/* How far the match's zone is ahead of UTC, in ns. NONE if it states none. */
int64_t stamp_offset(const GMatchInfo *match);

/* The epoch time at which the clocks of `zone` showed what stamp_read() gave. */
int64_t stamp_in_zone(int64_t stamp, GTimeZone *zone);

/* A date and time, or epoch seconds, as epoch ns. NONE if it is neither. */
int64_t stamp_parse(const char *text, GTimeZone *zone);

/* Fails with ERROR_USAGE if an option's value makes no sense. */
bool file_options_check(const struct file_options *options, GError **error);
