#include "tests/bench/process.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	g_printerr("bench: %s\n", message);
	exit(1);
}

int64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static int64_t to_ns(struct timeval time)
{
	return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

/* The wall time is left for the caller to fill in. */
static struct usage reap(pid_t pid, const char *name, const char *output)
{
	g_autoptr(GError) error = NULL;
	struct rusage usage;
	int status;

	if (wait4(pid, &status, 0, &usage) != pid)
		die("cannot wait for %s: %s", name, g_strerror(errno));
	if (!g_spawn_check_wait_status(status, &error))
		die("%s: %s\n%s", name, error->message, output);
	return (struct usage){ 0, to_ns(usage.ru_utime) + to_ns(usage.ru_stime),
			       (int64_t)usage.ru_maxrss * 1024 };
}

int64_t process_reap(pid_t pid, const char *name)
{
	return reap(pid, name, "").peak;
}

static char *read_all(int fd)
{
	GString *text = g_string_new(NULL);
	char buffer[4096];

	for (ssize_t got; (got = read(fd, buffer, sizeof buffer)) > 0;)
		g_string_append_len(text, buffer, got);
	return g_string_free(text, FALSE);
}

struct usage process_run(const char *const *argv, char **output)
{
	g_autoptr(GError) error = NULL;
	int ends[2];
	GPid pid;

	if (pipe(ends) != 0)
		die("cannot make a pipe: %s", g_strerror(errno));
	int64_t start = clock_now();

	if (!g_spawn_async_with_fds(NULL, (char **)argv, NULL,
				    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				    &pid, -1, ends[1], ends[1], &error))
		die("%s", error->message);
	close(ends[1]);
	g_autofree char *text = read_all(ends[0]);
	struct usage usage = reap(pid, argv[0], text);

	usage.wall = clock_now() - start;
	close(ends[0]);
	if (output)
		*output = g_steal_pointer(&text);
	return usage;
}
