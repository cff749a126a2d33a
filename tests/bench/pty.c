#include "tests/bench/pty.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE (300 * SECOND)

enum news {
	NEWS_OUTPUT,
	NEWS_SILENCE,
	NEWS_END
};

G_NORETURN static void become(const char *const *argv, int terminal)
{
	if (setsid() < 0 || ioctl(terminal, TIOCSCTTY, 0) != 0)
		_exit(127);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(terminal, fd);
	g_setenv("TERM", "xterm-256color", TRUE);
	g_setenv("LC_ALL", "C.UTF-8", TRUE);
	g_unsetenv("NO_COLOR");
	execvp(argv[0], (char **)argv);
	perror(argv[0]);
	_exit(127);
}

struct pty pty_start(const char *const *argv)
{
	const struct winsize size = { .ws_row = 50, .ws_col = 200 };
	const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
	struct pty pty = { .fd = posix_openpt(flags),
			   .name = argv[0],
			   .output = g_string_new(NULL) };
	bool is_open = pty.fd >= 0 && grantpt(pty.fd) == 0 && unlockpt(pty.fd) == 0;
	const char *path = is_open ? ptsname(pty.fd) : NULL;
	int terminal = path ? open(path, flags) : -1;

	if (terminal < 0 || ioctl(terminal, TIOCSWINSZ, &size) != 0)
		die("cannot open a pseudo-terminal: %s", g_strerror(errno));
	pty.sent_at = clock_now();
	pty.pid = fork();
	if (pty.pid < 0)
		die("cannot fork: %s", g_strerror(errno));
	if (pty.pid == 0)
		become(argv, terminal);
	close(terminal);
	return pty;
}

void pty_send(struct pty *pty, const char *keys)
{
	g_string_truncate(pty->output, 0);
	pty->sent_at = clock_now();
	if (write(pty->fd, keys, strlen(keys)) != (ssize_t)strlen(keys))
		die("cannot send keys to %s: %s", pty->name, g_strerror(errno));
}

static enum news listen_for(struct pty *pty, int64_t time)
{
	struct pollfd source = { pty->fd, POLLIN, 0 };
	char buffer[65536];

	if (clock_now() - pty->sent_at > PATIENCE)
		die("%s has not answered in %" PRId64 " s", pty->name, PATIENCE / SECOND);
	if (poll(&source, 1, (int)(time / MILLISECOND)) <= 0)
		return NEWS_SILENCE;
	ssize_t got = read(pty->fd, buffer, sizeof buffer);

	if (got <= 0)
		return NEWS_END;
	pty->heard_at = clock_now();
	g_string_append_len(pty->output, buffer, got);
	return NEWS_OUTPUT;
}

static bool hears(struct pty *pty, int64_t time)
{
	enum news news = listen_for(pty, time);
	size_t tail = MIN(pty->output->len, 200);

	if (news == NEWS_END)
		die("%s ended early, after: %s", pty->name,
		    g_strescape(pty->output->str + pty->output->len - tail, NULL));
	return news == NEWS_OUTPUT;
}

int64_t pty_await(struct pty *pty, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);

	while (!g_regex_match(regex, pty->output->str, 0, NULL))
		hears(pty, SECOND);
	return pty->heard_at - pty->sent_at;
}

static int64_t cpu_time(const struct pty *pty)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pty->pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
		return 0;
	return time.tv_sec * SECOND + time.tv_nsec;
}

/* Silence alone would cut a slow query short, since its percentage may stand still. */
int64_t pty_settle(struct pty *pty, int64_t silence)
{
	for (;;) {
		int64_t before = cpu_time(pty);

		if (!hears(pty, silence) && cpu_time(pty) - before < silence / 20)
			return pty->output->len ? pty->heard_at - pty->sent_at : NONE;
	}
}

int64_t pty_finish(struct pty *pty, const char *keys)
{
	pty_send(pty, keys);
	while (listen_for(pty, SECOND) != NEWS_END)
		g_string_truncate(pty->output, 0);
	int64_t peak = process_reap(pty->pid, pty->name);

	close(pty->fd);
	g_string_free(pty->output, TRUE);
	return peak;
}
