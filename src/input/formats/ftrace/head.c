#include "input/formats/ftrace/head.h"

#include "base/take.h"
#include "dialect/contexts.h"

#define COMM_WIDTH 16
/* The latency format keeps this much of a name. */
#define SHORT_COMM_WIDTH 8
#define LONGEST_FLAGS 8
/* No name, with the name of an instance before it, is longer. */
#define LONGEST_PREFIX 96

static bool is_flag(char c)
{
	return g_ascii_isalnum(c) || c == '.';
}

/* The columns differ between kernels, but no other column uses the letters of the context. */
static void take_flags(const char **at, struct line_head *head)
{
	const char *next = *at;
	int64_t flags = 0;

	for (; is_flag(*next) && next - *at < LONGEST_FLAGS; next++)
		flags |= *next == 'h'                   ? FLAG_HARD_IRQ
			 : *next == 's'                 ? FLAG_SOFT_IRQ
			 : *next == 'H'                 ? FLAG_HARD_IRQ | FLAG_SOFT_IRQ
			 : *next == 'z' || *next == 'Z' ? FLAG_NMI
							: 0;
	if (next == *at || is_digit(**at) || *next != ' ')
		return;
	head->flags = flags;
	*at = next;
}

/* Seconds, a count of ticks, or microseconds with a mark for the delay that follows. */
static bool take_stamp(const char **at, struct line_head *head)
{
	const char *next = *at;

	if (*next == '-' || !take_int(&next, &head->ts))
		return false;
	head->is_ticks = *next == ':';
	if (!head->is_ticks) {
		bool is_relative = *next == 'u';

		next = *at;
		if (!take_time(&next, is_relative ? MICROSECOND : SECOND, &head->ts))
			return false;
		if (is_relative && take(&next, "us") && *next && *next != ':')
			next++;
	}
	*at = next;
	return take(at, ":");
}

/* trace-cmd puts the name of an instance and a colon before the column of the thread's name. */
static struct slice comm_in(struct slice text)
{
	struct slice before =
		slice_strip((struct slice){ text.text, text.len - MIN(text.len, COMM_WIDTH) });

	if (slice_ends(before, ":"))
		text = (struct slice){ text.text + text.len - COMM_WIDTH, COMM_WIDTH };
	while (text.len && *text.text == ' ')
		text = (struct slice){ text.text + 1, text.len - 1 };
	return text;
}

/* The column of option record-tgid has dashes where the process is not known. */
static void take_process(const char **at, struct line_head *head)
{
	const char *next = past_spaces(*at + 1);
	int64_t pid = NONE;

	if (**at != '(')
		return;
	if (!take_int(&next, &pid))
		next += strspn(next, "-");
	if (!take(&next, ")"))
		return;
	head->pid = pid;
	*at = past_spaces(next);
}

/* Reads on from a dash that may be the one before the tid. */
static bool read_from(const char *line, const char *dash, struct line_head *head)
{
	const char *at = dash + 1;

	head->pid = head->flags = NONE;
	if (!is_digit(*at) || !take_int(&at, &head->tid) || *at != ' ')
		return false;
	at = past_spaces(at);
	take_process(&at, head);

	bool has_brackets = take(&at, "[");

	if (!is_digit(*at) || !take_int(&at, &head->cpu) || (has_brackets && !take(&at, "]")))
		return false;
	at = has_brackets ? past_spaces(at) : at;
	take_flags(&at, head);
	at = past_spaces(at);
	if ((!has_brackets && head->flags == NONE) || !take_stamp(&at, head))
		return false;
	head->comm = comm_in(slice_between(line, dash));
	if (!has_brackets && head->comm.len == SHORT_COMM_WIDTH)
		head->comm.len = 0;
	head->rest = past_spaces(at);
	return true;
}

bool ftrace_read_head(const char *line, struct line_head *head)
{
	for (const char *at = line; *at && at < line + LONGEST_PREFIX; at++)
		if (*at == '-' && read_from(line, at, head))
			return true;
	return false;
}
