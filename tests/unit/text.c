/* Times as users type them, and text from a trace as a terminal or a JSON parser gets it. */
#include "base/text.h"
#include "base/error.h"
#include "base/units.h"
#include "tests/unit/draw.h"

/* 22:13:20 in UTC. */
#define START (1700000000 * SECOND)
#define HOUR (3600 * SECOND)

static int64_t parsed(const char *text, int64_t start)
{
	g_autoptr(GError) error = NULL;
	int64_t ns = 0;

	if (parse_time(text, start, 20 * HOUR, &ns, &error))
		return ns;
	g_assert_true(error_is(error, ERROR_USAGE));
	return NONE;
}

static void test_time_forms(void)
{
	static const struct {
		const char *text;
		int64_t ns;
	} cases[] = {
		{ "0", 0 },
		{ "1.5s", 1500 * MILLISECOND },
		{ "250 ms", 250 * MILLISECOND },
		{ "30us", 30000 },
		{ ".5µs", 500 },
		{ "1.5min", 90 * SECOND },
		{ "7ns", 7 },
		{ "1700000000000000042", 42 },
		{ "22:13:21.25", 1250 * MILLISECOND },
		{ "22:13", -20 * SECOND },
		{ "00:13:20", 2 * HOUR },
		{ "", NONE },
		{ "1.5", NONE },
		{ "s", NONE },
		{ "-1s", NONE },
		{ "1h", NONE },
		{ "24:00", NONE },
		{ "1:2:3:4", NONE },
		{ "9999999999s", NONE },
		{ "99999999999999999999", NONE },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		g_assert_cmpint(parsed(cases[i].text, START), ==, cases[i].ns);
}

static void test_shown_times_read_back(void)
{
	for (int i = 0; i < 10000; i++) {
		int64_t ns = (int64_t)draw_bits(60), within = ns % (20 * HOUR);
		int64_t start = START + (int64_t)draw_bits(50);

		g_assert_cmpint(parsed(format_time(ns, 9, false).text, start), ==, ns);
		g_assert_cmpint(parsed(format_clock(start + within, 9).text, start), ==, within);
	}
}

/* Controls, a change of direction, a surrogate and torn characters, among any other bytes. */
static GString *draw_text(void)
{
	static const char *const pieces[] = { "\x1b[2J",
					      "\xc2\x9b",
					      "\xe2\x80\xae\xe2\x80\xac",
					      "\xe2\x80\xa8",
					      "\xed\xa0\x80",
					      "\xf0\x9f",
					      "\"",
					      "\\",
					      "é",
					      "語" };
	GString *text = g_string_new(NULL);

	for (uint32_t count = draw_below(12); count; count--) {
		if (draw_below(2))
			g_string_append(text, pieces[draw_below(G_N_ELEMENTS(pieces))]);
		else
			g_string_append_c(text, (char)draw_below(256));
	}
	return text;
}

static void assert_harmless(const GString *text)
{
	g_assert_true(g_utf8_validate(text->str, (gssize)text->len, NULL));
	for (const char *at = text->str; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		g_assert_false(g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e));
	}
}

static void test_any_text_is_harmless(void)
{
	g_autoptr(GRegex) json_string =
		g_regex_new("^\"([^\"\\\\]|\\\\[\"\\\\]|\\\\u[0-9a-f]{4})*\"$", 0, 0, NULL);

	for (int i = 0; i < 20000; i++) {
		g_autoptr(GString) text = draw_text();
		g_autoptr(GString) safe = g_string_new(NULL);
		g_autoptr(GString) json = g_string_new(NULL);

		text_append_safe(safe, text->str, text->len);
		text_append_json(json, text->str, text->len);
		assert_harmless(safe);
		assert_harmless(json);
		g_assert_cmpuint(safe->len, >=, text->len);
		g_assert_true(g_regex_match(json_string, json->str, 0, NULL));
	}
}

static void test_escapes(void)
{
	g_autofree char *safe = text_safe("é語 \x1b[0m\n\xff\xe2\x80\x8b");

	g_assert_cmpstr(safe, ==, "é語 \\x1b[0m\\n\\xff\\u200b");
	g_assert_cmpint(text_width("é語 "), ==, 4);
}

static void test_elide(void)
{
	static const struct {
		int width;
		const char *want;
	} cases[] = { { 10, "in /語/a.c" }, { 9, "in …/a.c" }, { 7, "in …a.c" }, { 1, "in …" } };

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *got = text_elide("in /語/a.c", 3, cases[i].width);

		g_assert_cmpstr(got, ==, cases[i].want);
	}
}

static void test_wrap(void)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

	text_wrap(lines, "it took 12 ms in 12 steps", 11, 0);
	g_ptr_array_add(lines, NULL);

	g_autofree char *joined = g_strjoinv("|", (char **)lines->pdata);

	g_assert_cmpstr(joined, ==, "it took |12 ms in |12 steps");
}

int main(int argc, char **argv)
{
	g_setenv("TZ", "UTC", TRUE);
	draw_init(&argc, &argv);
	g_test_add_func("/units/time-forms", test_time_forms);
	g_test_add_func("/units/shown-times-read-back", test_shown_times_read_back);
	g_test_add_func("/text/any-text-is-harmless", test_any_text_is_harmless);
	g_test_add_func("/text/escapes", test_escapes);
	g_test_add_func("/text/elide", test_elide);
	g_test_add_func("/text/wrap", test_wrap);
	return g_test_run();
}
