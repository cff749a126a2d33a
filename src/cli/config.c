#include "cli/config.h"

#include "analysis/thresholds.h"
#include "base/lines.h"
#include "base/units.h"
#include "index/cache.h"
#include "ui/term/appearance.h"

bool choose(const char *what, const char *text, const char *const *names, unsigned *index,
	    GError **error)
{
	for (*index = 0; text && names[*index]; ++*index)
		if (g_str_equal(text, names[*index]))
			return true;
	*index = 0;

	g_autofree char *list = g_strjoinv(", ", (char **)names);

	return !text || fail(error, ERROR_USAGE, "%s takes one of %s, not '%s'", what, list, text);
}

static bool set_terminal(const char *key, const char *value, GError **error)
{
	static const char *const keys[] = { "palette", "background", "glyphs", "mouse", NULL };
	const char *const *const names[] = { palette_names, background_names, glyph_set_names,
					     mouse_use_names };
	unsigned *const targets[] = { &appearance.palette, &appearance.background,
				      &appearance.glyphs, &appearance.mouse };
	unsigned index;

	return choose("[terminal]", key, keys, &index, error) &&
	       choose(key, g_str_equal(value, "color-blind") ? "colour-blind" : value, names[index],
		      targets[index], error);
}

static bool set_colour(const char *key, const char *value, GError **error)
{
	static const char *const names[] = { "default", "black",   "red",  "green", "yellow",
					     "blue",    "magenta", "cyan", "white", NULL };
	unsigned ink, name;
	gint64 number;

	if (!choose("[colours]", key, ink_names, &ink, error))
		return false;
	if (!g_ascii_string_to_signed(value, 10, 0, 255, &number, NULL)) {
		if (!choose("a colour that is no number from 0 to 255", value, names, &name, error))
			return false;
		number = (gint64)name - 1;
	}
	appearance.has_colour[ink] = true;
	appearance.colours[ink] = (short)number;
	return true;
}

/* False if no cause has this key. An older key may stand for several. */
static bool set_cause_threshold(const char *key, int64_t threshold)
{
	bool is_known = false;

	for (uint8_t id = 1; id <= cause_count; id++) {
		if (!g_str_equal(key, cause_names[id - 1]) &&
		    g_strcmp0(key, causes[id]->former_key) != 0)
			continue;
		cause_set_threshold(id, threshold);
		is_known = true;
	}
	return is_known;
}

bool config_set_threshold(const char *key, const char *value, GError **error)
{
	static const char *const keys[] = { "late_wakeup", "real_time", "ready_while_idle",
					    "disk_sleep", "slow_request" };
	int64_t *const targets[] = { &thresholds.late_wakeup, &thresholds.real_time,
				     &thresholds.ready_while_idle, &thresholds.disk_sleep,
				     &thresholds.slow_request };
	g_autofree char *names = g_strjoinv(", ", (char **)cause_names);
	int64_t threshold;

	if (!parse_duration(value, &threshold, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (g_str_equal(key, keys[i])) {
			*targets[i] = threshold;
			return true;
		}
	return set_cause_threshold(key, threshold) ||
	       fail(error, ERROR_USAGE,
		    "[thresholds] takes one of late_wakeup, real_time, ready_while_idle, "
		    "disk_sleep, slow_request, %s, not '%s'",
		    names, key);
}

static bool set_cache(const char *key, const char *value, GError **error)
{
	gint64 mib;

	if (!g_str_equal(key, "limit"))
		return fail(error, ERROR_USAGE, "[cache] takes limit, not '%s'", key);
	if (!g_ascii_string_to_signed(value, 10, 0, INT64_MAX >> 20, &mib, NULL))
		return fail(error, ERROR_USAGE, "limit takes a whole number of MiB, not '%s'",
			    value);
	cache_limit = mib << 20;
	return true;
}

static const struct section {
	const char *name;
	bool (*set)(const char *key, const char *value, GError **error);
} sections[] = {
	{ "terminal", set_terminal },           { "colours", set_colour }, { "colors", set_colour },
	{ "thresholds", config_set_threshold }, { "cache", set_cache },
};

static const struct section *find_section(const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		if (g_str_equal(name, sections[i].name))
			return &sections[i];
	fail(error, ERROR_USAGE,
	     "the sections are [terminal], [colours], [thresholds] and [cache], not [%s]", name);
	return NULL;
}

/* GKeyFile would do this, but its errors have no line. */
static bool read_line(char *line, const struct section **section, GError **error)
{
	line[strcspn(line, "#;")] = '\0';
	g_strstrip(line);

	char *value = strchr(line, '=');

	if (!*line)
		return true;
	if (*line == '[' && g_str_has_suffix(line, "]")) {
		line[strlen(line) - 1] = '\0';
		*section = find_section(g_strstrip(line + 1), error);
		return *section != NULL;
	}
	if (!value)
		return fail(error, ERROR_USAGE, "expected [SECTION] or KEY = VALUE, not '%s'",
			    line);
	if (!*section)
		return fail(error, ERROR_USAGE, "a section, such as [thresholds], must come first");
	*value++ = '\0';
	return (*section)->set(g_strstrip(line), g_strstrip(value), error);
}

bool config_load(const char *path, GError **error)
{
	g_autofree char *usual =
		g_build_filename(g_get_user_config_dir(), "ttop", "config.ini", NULL);
	const struct section *section = NULL;
	g_autoptr(GError) cause = NULL;

	if (!path && !g_file_test(usual, G_FILE_TEST_EXISTS))
		return true;
	path = path ? path : usual;

	g_autofree char *text = lines_read_all(path, error);
	g_auto(GStrv) lines =
		text ? g_regex_split_simple("\r\n|\r|\n", text, G_REGEX_RAW, 0) : NULL;

	for (size_t i = 0; lines && lines[i]; i++)
		if (!read_line(lines[i], &section, &cause))
			return fail(error, ERROR_FAILED, "%s:%zu: %s", path, i + 1, cause->message);
	return text != NULL;
}
