#include "base/units.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

static const char *micro = "us";

void units_use_unicode(bool unicode)
{
	micro = unicode ? "µs" : "us";
}

/* A table may have a million such cells, and printf() would take most of the time. */
static struct short_text with_decimals(int64_t scaled, int decimals, const char *unit)
{
	struct short_text out;
	char digits[24], *first = digits + sizeof digits;
	uint64_t rest = scaled < 0 ? 0 - (uint64_t)scaled : (uint64_t)scaled;

	*--first = '\0';
	*--first = ' ';
	for (int place = 0; rest || place <= decimals; place++, rest /= 10) {
		if (place && place == decimals)
			*--first = '.';
		*--first = (char)('0' + rest % 10);
	}
	if (scaled < 0)
		*--first = '-';
	g_stpcpy(g_stpcpy(out.text, first), unit);
	return out;
}

static struct short_text three_digits(double value, const char *unit)
{
	static const long double scales[] = { 1, 10, 100 };
	int decimals = (fabs(value) < 99.95) + (fabs(value) < 9.995);

	return with_decimals(llrintl(value * scales[decimals]), decimals, unit);
}

static struct short_text whole(int64_t value, const char *unit)
{
	return with_decimals(value, 0, unit);
}

struct short_text format_duration(int64_t ns)
{
	double value = (double)ns;

	if (fabs(value) < 1e3)
		return whole(ns, "ns");
	if (fabs(value) < 999.5e3)
		return three_digits(value / 1e3, micro);
	if (fabs(value) < 999.5e6)
		return three_digits(value / 1e6, "ms");
	return three_digits(value / 1e9, "s");
}

struct short_text format_bytes(int64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB" };
	double value = (double)bytes / 1024;
	size_t unit = 0;

	if (fabs(value) < 1)
		return whole(bytes, "B");
	for (; fabs(value) >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
		value /= 1024;
	return three_digits(value, units[unit]);
}

struct short_text format_count(int64_t count)
{
	struct short_text out = { "" };
	char digits[24];
	int len = snprintf(digits, sizeof digits, "%" PRId64, count);

	for (int i = 0, at = 0; i < len; i++) {
		if (i > (count < 0) && (len - i) % 3 == 0)
			out.text[at++] = ',';
		out.text[at++] = digits[i];
	}
	return out;
}

/* Writes ".250" at `out`, which has room for every digit and separator. */
static char *put_fraction(char *out, uint64_t ns, int digits, bool grouped)
{
	uint64_t place = SECOND;

	for (int i = 0; i < MIN(digits, 9); i++) {
		if (i == 0 || (grouped && i % 3 == 0))
			*out++ = i ? ' ' : '.';
		place /= 10;
		*out++ = (char)('0' + ns / place % 10);
	}
	*out = '\0';
	return out;
}

struct short_text format_time(int64_t ns, int digits, bool grouped)
{
	struct short_text out;
	uint64_t size = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
	int len = snprintf(out.text, 24, "%s%" PRIu64, ns < 0 ? "-" : "", size / SECOND);

	memcpy(put_fraction(out.text + len, size % SECOND, digits, grouped), " s", 3);
	return out;
}

static int64_t within_second(int64_t epoch)
{
	return (epoch % SECOND + SECOND) % SECOND;
}

static struct tm local_time(int64_t epoch)
{
	time_t seconds = (time_t)(epoch / SECOND - (epoch % SECOND < 0));
	struct tm parts = { 0 };

	localtime_r(&seconds, &parts);
	return parts;
}

struct short_text format_clock(int64_t epoch, int digits)
{
	struct short_text out;
	struct tm parts = local_time(epoch);
	size_t len = strftime(out.text, 24, "%H:%M:%S", &parts);

	put_fraction(out.text + len, (uint64_t)within_second(epoch), digits, false);
	return out;
}

struct short_text format_date(int64_t epoch)
{
	struct short_text out = { "" };
	struct tm parts = local_time(epoch);

	strftime(out.text, sizeof out.text, "%Y-%m-%d", &parts);
	return out;
}

int digits_for_step(int64_t step)
{
	int digits = 9;

	for (; step >= 10 && digits > 0; step /= 10)
		digits--;
	return digits;
}

/* Reads digits and an optional fraction exactly, since doubles lose nanoseconds. */
static bool read_decimal(const char **text, int64_t *integer, int64_t *billionths)
{
	const char *at = *text;
	bool any = false;

	*integer = *billionths = 0;
	for (; g_ascii_isdigit(*at); at++, any = true)
		if (__builtin_mul_overflow(*integer, 10, integer) ||
		    __builtin_add_overflow(*integer, *at - '0', integer))
			return false;
	if (*at == '.')
		for (int64_t place = SECOND / 10; g_ascii_isdigit(*++at); place /= 10, any = true)
			*billionths += (*at - '0') * place;
	*text = at;
	return any;
}

static int64_t unit_size(const char *name)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = { { "ns", 1 },           { "us", MICROSECOND }, { "µs", MICROSECOND },
		      { "ms", MILLISECOND }, { "s", SECOND },       { "min", 60 * SECOND } };

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (g_str_equal(name, units[i].name))
			return units[i].ns;
	return 0;
}

static bool parse_number(const char *text, int64_t start, int64_t *ns)
{
	int64_t integer, billionths;
	bool has_fraction = strchr(text, '.');

	if (!read_decimal(&text, &integer, &billionths))
		return false;
	text += strspn(text, " ");
	if (!*text) {
		*ns = integer ? CLAMP(wrapping_sub(integer, start), -FOREVER, FOREVER) : 0;
		return !has_fraction;
	}
	int64_t unit = unit_size(text);

	if (!unit || integer > FOREVER / unit)
		return false;
	*ns = integer * unit +
	      (unit >= SECOND ? billionths * (unit / SECOND) : billionths * unit / SECOND);
	return true;
}

static int64_t distance_to_span(int64_t ns, int64_t span)
{
	return ns < 0 ? -ns : MAX(ns - span, 0);
}

static bool parse_clock(const char *text, int64_t start, int64_t span, int64_t *ns)
{
	int64_t parts[3] = { 0 }, billionths = 0;
	size_t count = 0;

	do {
		if (billionths || !read_decimal(&text, &parts[count++], &billionths))
			return false;
	} while (count < 3 && *text == ':' && text++);
	if (*text || parts[0] > 23 || parts[1] > 59 || parts[2] > 60 || (billionths && count < 3))
		return false;
	for (int day = 0; day < 2; day++) {
		struct tm wanted = local_time(start);

		wanted.tm_mday += day;
		wanted.tm_hour = (int)parts[0];
		wanted.tm_min = (int)parts[1];
		wanted.tm_sec = (int)parts[2];
		wanted.tm_isdst = -1;
		int64_t at =
			(mktime(&wanted) - start / SECOND) * SECOND + billionths - start % SECOND;

		if (!day || distance_to_span(at, span) < distance_to_span(*ns, span))
			*ns = at;
	}
	return true;
}

bool parse_time(const char *text, int64_t start, int64_t span, int64_t *ns, GError **error)
{
	if (strchr(text, ':') ? parse_clock(text, start, span, ns) : parse_number(text, start, ns))
		return true;
	return fail(error, ERROR_USAGE,
		    "'%s' is not a time: use 1.5s, 250ms, 30us, 14:03:07.250 or epoch nanoseconds",
		    text);
}

bool parse_duration(const char *text, int64_t *ns, GError **error)
{
	return (g_str_has_suffix(text, "s") && parse_number(text, 0, ns) && is_time(*ns)) ||
	       fail(error, ERROR_USAGE, "'%s' is not a length of time, such as 1.5s, 250ms or 30us",
		    text);
}

int64_t round_step(int64_t least)
{
	int64_t step = 1;

	for (int i = 0; step < least && step < FOREVER / 4; i++)
		step = i % 3 == 1 ? step / 2 * 5 : step * 2;
	return step;
}
