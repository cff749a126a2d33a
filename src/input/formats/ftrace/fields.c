#include "input/formats/ftrace/fields.h"

#include "base/take.h"
#include "dialect/constants.h"
#include "dialect/task_state.h"

#define MOST_FIELDS 64
#define MOST_ELEMENTS 64
#define MINOR_BITS 20
#define POINTER_DIGITS 16

static const char text_fields[] = "name filename msg rwbs reason";
/* ftrace prints these in hexadecimal without 0x. */
static const char hex_fields[] = "hrtimer timer skbaddr page work clone_flags sa_handler sa_flags";

/*
 * The option "fields" prints "0x94 (148)". The second has the sign, but a pointer is better in hex.
 */
static bool add_number(struct recording *recording, struct slice name, struct slice text)
{
	const char *at = text.text, *end = at + text.len;
	bool is_hex = slice_starts(text, "0x");
	int64_t number = 0, again;

	if (!is_hex &&
	    (text.len == POINTER_DIGITS ? *at == '0' || *at == 'f' : has_word(hex_fields, name)))
		is_hex = true;
	if (*at != '(' && !(is_hex ? take_hex(&at, &number) : take_int(&at, &number)))
		return false;
	if (at < end && (take(&at, " (") || take(&at, "(")) && take_int(&at, &again) &&
	    take(&at, ")")) {
		is_hex = again < INT32_MIN ||
			 (again < 0 && (uint64_t)number > UINT32_MAX && again < -4096);
		number = is_hex ? number : again;
	}
	if (at != end)
		return false;
	(is_hex ? recording_put_hex : recording_put_int)(recording, name, number);
	return true;
}

/* trace-cmd prints the bytes of an array, as ARRAY[03, 00, ...]. */
static void add_array_of_longs(struct recording *recording, const char *at)
{
	int64_t values[MOST_ELEMENTS / sizeof(int64_t)] = { 0 }, byte;
	size_t count = 0;

	for (; count < MOST_ELEMENTS && take_hex(&at, &byte); count++, take(&at, ", "))
		values[count / sizeof(int64_t)] |=
			(int64_t)((uint64_t)(uint8_t)byte << CHAR_BIT * (count % sizeof(int64_t)));
	recording_ints(recording, "args", values, count / sizeof(int64_t));
}

static void add_value(struct recording *recording, struct slice name, struct slice text)
{
	const char *at = text.text + slice_starts(text, "(");
	int64_t major, minor;

	if (slice_is(name, "dev") && take_int(&at, &major) && take(&at, ",") &&
	    take_int(&at, &minor))
		recording_put_int(recording, name,
				  (int64_t)((uint64_t)major << MINOR_BITS | (uint64_t)minor));
	else if (slice_is(name, "args") && take(&at, "ARRAY["))
		add_array_of_longs(recording, at);
	else if (slice_is(name, "prev_state") && g_ascii_isalpha(*at))
		recording_put_int(recording, name, task_state_of_letters(text, false));
	else if (slice_ends(name, "comm") || has_word(text_fields, name) || !text.len ||
		 !add_number(recording, name, text))
		recording_put_text(recording, slice_is(name, "func") ? slice_of("name") : name,
				   text);
}

static bool starts_key(const char *at)
{
	return !is_digit(*at) && take_name(&at).len && *at == '=';
}

/* Where the next "key=" starts, or the text's end. */
static const char *next_key(const char *at)
{
	while ((at += strcspn(at, " "), *at) && !starts_key(++at))
		continue;
	return at;
}

static struct slice without_comma(struct slice text)
{
	text = slice_strip(text);
	text.len -= slice_ends(text, ",");
	return text;
}

/* A value runs to the next key. */
static void add_keyed(struct recording *recording, const char *at)
{
	for (int count = 0; *at && count < MOST_FIELDS; count++) {
		struct slice name = take_name(&at);
		const char *end = next_key(++at);

		add_value(recording, name, without_comma(slice_between(at, end)));
		at = end;
	}
}

/* Takes "key value", "key: value" or "key = value". The name is empty if something else came. */
static struct slice take_spaced(const char **at, struct slice *value)
{
	struct slice name = is_digit(**at) ? slice_of("") : take_name(at);
	bool has_colon = take(at, ":");

	if (!has_colon && **at != ' ')
		name.len = 0;
	else if (*(*at = past_spaces(*at)) == '=')
		*at = past_spaces(*at + 1);
	*value = (struct slice){ *at, strcspn(*at, " ") };
	*at = past_spaces(*at + value->len);
	*value = without_comma(*value);
	name.len = value->len ? name.len : 0;
	return name;
}

/* Words that alternate with numbers are fields, and a sentence is not. */
static bool has_spaced_pairs(const char *at)
{
	int pairs = 0, numbers = 0;

	for (struct slice value; *at && pairs < MOST_FIELDS; pairs++)
		numbers += take_spaced(&at, &value).len &&
			   (is_digit(value.text[value.text[0] == '-' || value.text[0] == '(']) ||
			    slice_starts(value, "ffff"));
	return numbers * 2 > pairs;
}

static void add_spaced(struct recording *recording, const char *at)
{
	struct slice value;

	for (int count = 0; *at && count < MOST_FIELDS; count++) {
		struct slice name = take_spaced(&at, &value);

		if (name.len)
			add_value(recording, name, value);
	}
}

void ftrace_add_pairs(struct recording *recording, const char *text)
{
	/* Writeback events name their device before their pairs. */
	const char *colon = g_str_has_prefix(text, "bdi ") ? strstr(text, ": ") : NULL;

	if (colon) {
		recording_slice(recording, "bdi", slice_between(text + strlen("bdi "), colon));
		text = colon + strlen(": ");
	}
	if (starts_key(text) || !*text) {
		add_keyed(recording, text);
		return;
	}
	recording_text(recording, "text", text);
	if (*next_key(text))
		add_keyed(recording, next_key(text));
	else if (has_spaced_pairs(text))
		add_spaced(recording, text);
}

/* Newer kernels print a string after its address, and some flags by name. */
static void add_argument(struct recording *recording, struct slice name, const char **at)
{
	struct slice word = { *at, strcspn(*at, ",)") };
	int64_t number = 0;

	if (g_ascii_isupper(**at) || !take_hex(at, &number)) {
		recording_put_int(recording, name, constants_parse(word));
		*at += word.len;
		return;
	}

	const char *end = take(at, " \"") ? strchr(*at, '"') : NULL;

	if (!end) {
		recording_put_int(recording, name, number);
		return;
	}
	recording_put_text(recording, name, slice_between(*at, end));
	*at = end;
}

void ftrace_add_arguments(struct recording *recording, const char *text)
{
	for (int count = 0; count < MOST_FIELDS; count++) {
		struct slice name = take_name(&text);

		if (!name.len || !take(&text, ": "))
			return;
		add_argument(recording, name, &text);
		text += strcspn(text, ",");
		take(&text, ", ");
	}
}
