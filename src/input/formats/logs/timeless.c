/* The kernel's messages without their times, as dmesg -t prints them and as people paste them. */
#include "base/lines.h"
#include "dialect/console.h"
#include "input/files/log.h"

static bool has_magic(const uint8_t *head, size_t len)
{
	static const char *const signs[] = { "Call Trace:",
					     "Call trace:",
					     " invoked oom-killer: ",
					     "Killed process ",
					     " blocked for more than ",
					     "soft lockup - CPU#",
					     "Linux version ",
					     "Kernel panic - not syncing",
					     ": segfault at " };
	g_autofree char *text = NULL;

	for (size_t i = 0; !text && i < G_N_ELEMENTS(signs); i++)
		if (memmem(head, len, signs[i], strlen(signs[i])))
			text = g_strndup((const char *)head, len);
	/* Source code and manuals quote these too, but not as whole lines. */
	return text && g_regex_match(compiled("(?m)^(?:<\\d>)?(?: ?Call [Tt]race:\\r?$|\\S+ "
					      "invoked oom-killer: gfp_mask=0x"
					      "|(?:[\\w ]+: )?Killed process \\d+ \\(|INFO: task "
					      "\\S.*:\\d+ blocked for "
					      "|(?:watchdog: )?BUG: soft lockup - CPU#\\d|Linux "
					      "version \\d+\\.\\d+\\S* \\("
					      "|Kernel panic - not syncing: |\\S+\\[\\d+\\]: "
					      "segfault at \\w+ ip )"),
				     text, 0, NULL);
}

static bool read_log(struct log *log, GError **error)
{
	struct lines *lines = lines_open(log->path, error);

	log->caveat = "it has no times, so its lines are a microsecond apart";
	for (const char *line; lines && (line = lines_next(lines));) {
		struct log_entry entry = { log->count * MICROSECOND, .source = "dmesg", .level = "",
					   .is_kernels = true };
		struct slice text = console_message(slice_of(line), &entry.level);

		log_add(log, entry, slice_of(""), text);
	}
	lines_close(lines);
	return lines;
}

const struct file_format format_log_without_times = { "dmesg", has_magic, .read_log = read_log };
