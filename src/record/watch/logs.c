/* Triggers on a line of a log: a file's, or the kernel's, which also tells of hung tasks. */
#include "base/error.h"
#include "record/watch/trigger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define KERNEL_LOG "/dev/kmsg"
#define HUNG                                                                                       \
	"blocked (in I/O wait )?for more than \\d+ seconds|soft lockup|hard LOCKUP|detected "      \
	"stalls? on CPU"
/* The kernel refuses a read that is smaller than its next message. */
#define CHUNK (16 << 10)
#define MOST_READS 4096
#define LONGEST_REASON 300

struct log {
	char *path;
	int fd;
	GRegex *pattern;
	GString *line; /* the part of one that has come so far */
};

static void stop(void *state)
{
	struct log *log = state;

	if (log->fd >= 0)
		close(log->fd);
	g_regex_unref(log->pattern);
	g_string_free(log->line, TRUE);
	g_free(log->path);
	g_free(log);
}

static int open_log(const char *path)
{
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static void *start(const char *path, const char *pattern, GError **error)
{
	g_autoptr(GError) cause = NULL;
	GRegex *compiled = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, &cause);

	if (!compiled) {
		fail(error, ERROR_USAGE, "%s", cause->message);
		return NULL;
	}

	struct log *log = g_new(struct log, 1);

	*log = (struct log){ g_strdup(path), -1, compiled, g_string_new(NULL) };
	log->fd = open_log(path);
	if (log->fd >= 0) {
		lseek(log->fd, 0, SEEK_END);
		return log;
	}
	fail_errno(error, path);
	stop(log);
	return NULL;
}

static void *start_file(const char *name G_GNUC_UNUSED, const char *argument, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(argument, ":", 2);

	if (parts[1])
		return start(parts[0], parts[1], error);
	fail(error, ERROR_USAGE, "a colon and a pattern must follow the file");
	return NULL;
}

static void *start_kernel(const char *name G_GNUC_UNUSED, const char *argument, GError **error)
{
	return start(KERNEL_LOG, argument ? argument : HUNG, error);
}

/* A message of the kernel's comes after its numbers and a semicolon. */
static void end_line(struct log *log, char **found)
{
	const char *text = log->line->str;

	if (g_str_equal(log->path, KERNEL_LOG) && strchr(text, ';'))
		text = strchr(text, ';') + 1;
	g_strchomp(log->line->str);
	if (!*found && g_regex_match(log->pattern, text, 0, NULL))
		*found = g_strndup(text, LONGEST_REASON);
	g_string_truncate(log->line, 0);
}

static void read_lines(struct log *log, char **found)
{
	char chunk[CHUNK];

	for (int left = MOST_READS; left; left--) {
		ssize_t len = read(log->fd, chunk, sizeof chunk);

		/* EPIPE means that the kernel overwrote messages, and the next read goes on. */
		if (len == 0 || (len < 0 && errno != EPIPE))
			return;
		for (ssize_t i = 0; i < len; i++)
			if (chunk[i] == '\n')
				end_line(log, found);
			else if (chunk[i] && log->line->len < CHUNK)
				g_string_append_c(log->line, chunk[i]);
	}
}

/* A log is rotated by giving its name to a new file, or by emptying it. */
static void follow_rotation(struct log *log)
{
	struct stat named, opened;

	if (stat(log->path, &named) != 0 || fstat(log->fd, &opened) != 0 ||
	    !S_ISREG(named.st_mode) ||
	    (named.st_ino == opened.st_ino && named.st_size >= lseek(log->fd, 0, SEEK_CUR)))
		return;

	int fd = open_log(log->path);

	if (fd >= 0) {
		close(log->fd);
		log->fd = fd;
	}
}

static char *poll_log(void *state, int64_t now G_GNUC_UNUSED)
{
	char *found = NULL;

	read_lines(state, &found);
	follow_rotation(state);
	return found;
}

const struct trigger_kind trigger_log = { "log", "FILE:PATTERN", start_file, poll_log, stop };
const struct trigger_kind trigger_kmsg = { "kmsg", "PATTERN", start_kernel, poll_log, stop };
const struct trigger_kind trigger_hung = { "hung", NULL, start_kernel, poll_log, stop };
