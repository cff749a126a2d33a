#include "input/files/format.h"

#include "base/lines.h"
#include "base/take.h"

/* Enough to get past a prompt, or the tail of an entry that rotation cut. */
#define HEAD_LINES 100
/* Any format's time comes this early in its line. */
#define TIME_WITHIN 128

/* The first to match wins. A log comes before the traces, whose lines it may quote. */
static const struct file_format *const formats[] = {
	&format_archive,  &format_perf_data,      &format_trace_dat, &format_atrace,
	&format_perfetto, &format_systrace,       &format_log_json,  &format_chrome,
	&format_log,      &format_function_graph, &format_ftrace,    &format_perf_script,
	&format_strace,   &format_sysak,
};

struct slice head_text(const uint8_t *head, size_t len)
{
	struct slice text = { (const char *)head, len };

	if (slice_starts(text, "\xef\xbb\xbf"))
		text = (struct slice){ text.text + 3, len - 3 };
	return slice_strip(text);
}

/* This passes over most lines of unrelated files far faster than the patterns could. */
static bool may_have_time(const char *line)
{
	for (const char *at = line; *at && at < line + TIME_WITHIN; at++)
		if (is_digit(*at) &&
		    ((at[1] && strchr(".,:", at[1]) && is_digit(at[2])) || at[1] == ']' ||
		     (at[1] == ')' && at[2] == ' ') || (at[1] == 'u' && at[2] == 's')))
			return true;
	return g_str_has_prefix(past_spaces(line), "TIME(") ||
	       starts_with_word(line, "__REALTIME_TIMESTAMP= execve(") ||
	       (is_digit(*line) && strchr(line, '('));
}

static const struct file_format *format_of_line(const char *line)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i]->pattern
			    ? g_regex_match(compiled(formats[i]->pattern), line, 0, NULL)
			    : formats[i]->has_line && formats[i]->has_line(line))
			return formats[i];
	return NULL;
}

static const struct file_format *format_of_text(const uint8_t *head, size_t len)
{
	struct lines *lines = lines_over(head, len);
	const struct file_format *found = NULL;
	const char *line;

	/* A header may have a line for each CPU. */
	for (int count = 0; !found && count < HEAD_LINES && (line = lines_next(lines));) {
		count += *line != '#' && !g_str_has_prefix(line, "CPU ");
		found = *line != '#' && may_have_time(line) ? format_of_line(line) : NULL;
	}
	lines_close(lines);
	return found;
}

const struct file_format *format_of(const uint8_t *head, size_t len)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i]->has_magic && formats[i]->has_magic(head, len))
			return formats[i];
	if (is_binary(head, len))
		return NULL;

	const struct file_format *found = format_of_text(head, len);

	return !found && format_log_without_times.has_magic(head, len) ? &format_log_without_times
								       : found;
}
