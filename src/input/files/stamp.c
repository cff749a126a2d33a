#include "input/files/stamp.h"

#include "base/error.h"
#include "base/take.h"
#include "dialect/abi.h"

#define UNIX_EPOCH_DAY 719163
#define LAST_YEAR 2042

/* How each month's short name begins, in lower case. */
static const char *const months[] = {
	"jan jän ene gen sty led tammi oca янв січ",
	"feb fév fev lut úno helmi şub фев лют",
	"mar mär mrz mrt bře maalis márc мар бер",
	"apr avr abr kwi dub huhti nis ápr апр кві",
	"may mai mag mei maj kvě touko máj мая май тра",
	"jun juin giu cze čen kesä haz jún июн чер",
	"jul juil lug lip čec heinä tem júl июл лип",
	"aug aoû ago sie srp elo ağu авг сер",
	"sep set wrz zář syys eyl szep сен вер",
	"oct okt ott out paź říj loka eki окт жов",
	"nov lis marras kas ноя лис",
	"dec dez déc dic des gru pro joulu ara дек гру",
};

/* The abbreviations that stand for one zone only. */
static const struct {
	const char *names;
	int minutes;
} zones[] = {
	{ "Z UTC GMT WET", 0 }, { "CET WEST BST", 60 }, { "CEST EET SAST", 120 },
	{ "EEST MSK", 180 },    { "HKT AWST", 480 },    { "JST KST", 540 },
	{ "AEST", 600 },        { "AEDT", 660 },        { "NZST", 720 },
	{ "NZDT", 780 },        { "EDT", -240 },        { "EST CDT", -300 },
	{ "MDT", -360 },        { "MST PDT", -420 },    { "PST", -480 },
};

int stamp_month(const GMatchInfo *match)
{
	struct slice text = match_slice(match, "month");

	if (is_digit(*text.text) || !g_utf8_validate_len(text.text, text.len, NULL))
		return (int)CLAMP(match_int(match, "month", 0), 0, 13);

	g_autofree char *name = g_utf8_strdown(text.text, (gssize)text.len);
	int month = G_N_ELEMENTS(months);

	/* From the end, since November in Finnish begins as March does. */
	while (month && !starts_with_word(name, months[month - 1]))
		month--;
	return month;
}

int64_t stamp_time_of_day(const GMatchInfo *match)
{
	int64_t hour = match_int(match, "hour", 24), minute = match_int(match, "minute", 60);
	int64_t ns = match_slice(match, "second").len ? match_time(match, "second", SECOND) : 0;

	return hour < 24 && minute < 60 && ns >= 0 && ns < 61 * SECOND
		       ? (hour * 60 + minute) * 60 * SECOND + ns
		       : NONE;
}

int64_t stamp_of_day(int64_t year, int month, int64_t day)
{
	GDate date;

	if (year < 1970 || year > LAST_YEAR || day < 1 || day > 31 ||
	    !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
		return NONE;
	g_date_clear(&date, 1);
	g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
	return ((int64_t)g_date_get_julian(&date) - UNIX_EPOCH_DAY) * 86400 * SECOND;
}

int64_t stamp_read(const GMatchInfo *match)
{
	int64_t day = stamp_of_day(match_int(match, "year", 0), stamp_month(match),
				   match_int(match, "day", 0));

	return day == NONE || stamp_time_of_day(match) == NONE ? NONE
							       : day + stamp_time_of_day(match);
}

int64_t stamp_offset(const GMatchInfo *match)
{
	struct slice text = match_slice(match, "zone");
	const char *at = text.text;
	int64_t minutes = 0;

	for (size_t i = 0; text.len && i < G_N_ELEMENTS(zones); i++)
		if (has_word(zones[i].names, text))
			return zones[i].minutes * 60 * SECOND;
	if (text.len < 3 || (*at != '+' && *at != '-') || !is_digit(at[1]) || !is_digit(at[2]))
		return NONE;
	if (text.len >= 5)
		minutes = (at[text.len - 2] - '0') * 10 + at[text.len - 1] - '0';
	return (*at == '-' ? -1 : 1) * (((at[1] - '0') * 10 + at[2] - '0') * 60 + minutes) * 60 *
	       SECOND;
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
	if (options->clock_rate && !(g_ascii_strtod(options->clock_rate, NULL) >= 1))
		return fail(error, ERROR_USAGE,
			    "--clock-rate takes ticks a second, such as 2.4e9, not '%s'",
			    options->clock_rate);
	return abi_architecture(options->machine) != ARCH_OTHER ||
	       fail(error, ERROR_USAGE, "--machine takes one of " MACHINE_NAMES ", not '%s'",
		    options->machine);
}
