#include "input/files/stamp.h"

#include "base/error.h"

static int month_of(const GMatchInfo *match)
{
	static const char names[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	g_autofree char *text = match_text(match, "month");
	const char *name = text ? strstr(names, text) : NULL;

	return name ? (int)(name - names) / 3 + 1 : (int)match_int(match, "month", 0);
}

int64_t stamp_read(const GMatchInfo *match)
{
	int64_t ns = match_time(match, "second", SECOND);
	g_autoptr(GDateTime) minute = g_date_time_new_utc(
		(int)match_int(match, "year", 0), month_of(match), (int)match_int(match, "day", 0),
		(int)match_int(match, "hour", 0), (int)match_int(match, "minute", 0), 0);
	int64_t seconds = minute ? g_date_time_to_unix(minute) : -1;

	return seconds < 0 || seconds >= FOREVER / SECOND || ns == NONE || ns >= 61 * SECOND
		       ? NONE
		       : seconds * SECOND + ns;
}

int64_t stamp_offset(const GMatchInfo *match)
{
	g_autofree char *text = match_text(match, "zone");
	g_autoptr(GTimeZone) zone = text ? g_time_zone_new_identifier(text) : NULL;

	return zone ? g_time_zone_get_offset(zone, 0) * SECOND : NONE;
}

int64_t stamp_in_zone(int64_t stamp, GTimeZone *zone)
{
	gint64 seconds = stamp / SECOND;
	int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_STANDARD, &seconds);

	return stamp - g_time_zone_get_offset(zone, interval) * SECOND;
}

int64_t stamp_parse(const char *text, GTimeZone *zone)
{
	g_autoptr(GMatchInfo) match = match_line("^(?:@?(?<epoch>\\d+(?:\\.\\d+)?)|" STAMP_DATE
						 "[T _]" STAMP_TIME " ?" STAMP_ZONE "?)$",
						 text);
	int64_t stamp = match ? stamp_read(match) : NONE;

	if (stamp == NONE)
		return match ? match_time(match, "epoch", SECOND) : NONE;
	return stamp_offset(match) == NONE ? stamp_in_zone(stamp, zone)
					   : stamp - stamp_offset(match);
}

bool file_options_check(const struct file_options *options, GError **error)
{
	static const char *const machines[] = { "x86_64",  "i386", "i686", "arm64",
						"aarch64", "arm",  NULL };
	g_autoptr(GTimeZone) zone =
		g_time_zone_new_identifier(options->timezone ? options->timezone : "UTC");

	if (!zone)
		return fail(error, ERROR_USAGE,
			    "--timezone takes a zone such as UTC, +02:00 or Europe/Paris, not '%s'",
			    options->timezone);
	if (options->boot_time && stamp_parse(options->boot_time, zone) == NONE)
		return fail(error, ERROR_USAGE,
			    "--boot-time takes a time such as '2024-05-09 20:02:30', or epoch "
			    "seconds, not '%s'",
			    options->boot_time);
	return !options->machine || g_strv_contains(machines, options->machine) ||
	       fail(error, ERROR_USAGE, "--machine takes one of x86_64, i386, arm64, arm, not '%s'",
		    options->machine);
}
