#include "cli/pipes.h"

#include "base/aliases.h"
#include "base/error.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES 65536
#define POLL_MS 200

static bool is_pipe(const char *operand)
{
	struct stat status;

	return g_str_equal(operand, "-") ||
	       (stat(operand, &status) == 0 &&
		(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

static bool copy(int in, const char *name, FILE *out, int64_t limit, GError **error)
{
	char block[BLOCK_BYTES];
	int64_t total = 0;

	while (!signals_stop_requested()) {
		if (poll(&(struct pollfd){ in, POLLIN, 0 }, 1, POLL_MS) <= 0)
			continue;

		ssize_t len = read(in, block, sizeof block);

		if (len == 0)
			return total ||
			       fail(error, ERROR_FAILED, "%s: nothing came through the pipe", name);
		if (len < 0 && (errno == EAGAIN || errno == EINTR))
			continue;
		if (len < 0 || fwrite(block, 1, (size_t)len, out) != (size_t)len)
			return fail_errno(error, name);
		total += len;
		if (total > limit)
			return fail(error, ERROR_LIMIT,
				    "%s: the pipe holds more than %" PRId64
				    " MiB; --unpack-limit raises the limit",
				    name, limit >> 20);
	}
	return fail(error, ERROR_CANCELLED, "interrupted");
}

/* The browser reads its keys from standard input, which the source has used up. */
static void take_keyboard(void)
{
	int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);

	if (terminal < 0)
		return;
	dup2(terminal, STDIN_FILENO);
	close(terminal);
}

static bool names_stdin(const char *operand)
{
	return g_str_equal(operand, "-") || g_str_equal(operand, "/dev/stdin");
}

static const char *name_of(const char *operand)
{
	return names_stdin(operand) ? "standard input" : operand;
}

static bool copy_to(const char *operand, const char *path, int64_t limit, GError **error)
{
	bool is_stdin = names_stdin(operand);
	const char *name = name_of(operand);

	if (is_stdin && isatty(STDIN_FILENO))
		return fail(error, ERROR_USAGE,
			    "standard input is the terminal; pipe a trace or a log into it");

	int in = is_stdin ? dup(STDIN_FILENO) : open(operand, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (in < 0)
		return fail_errno(error, name);

	FILE *out = fopen(path, "we");
	bool good = out ? copy(in, name, out, limit, error) : fail_errno(error, path);

	close(in);
	if (is_stdin)
		take_keyboard();
	return (!out || fclose(out) == 0 || fail_errno(error, path)) && good;
}

bool pipes_copy(struct pipes *pipes, char **operands, int64_t limit, GError **error)
{
	g_autofree char *place = g_build_filename(g_get_tmp_dir(), "ttop.db", NULL);

	for (; *operands; operands++) {
		if (!is_pipe(*operands))
			continue;
		if (!pipes->draft) {
			pipes->draft = draft_new(place, error);
			pipes->paths = g_ptr_array_new_with_free_func(g_free);
			pipes->aliases = g_ptr_array_new_with_free_func(g_free);
		}
		if (!pipes->draft)
			return false;

		/* With the number last, the first copy's path would start the tenth's. */
		char *path =
			g_strdup_printf("%s/%u.pipe", pipes->draft->folder, pipes->paths->len + 1);

		g_ptr_array_add(pipes->paths, path);
		aliases_add(pipes->aliases, path, name_of(*operands));
		if (!copy_to(*operands, path, limit, error))
			return false;
		*operands = path;
	}
	return true;
}

void pipes_clear(struct pipes *pipes)
{
	g_clear_pointer(&pipes->draft, draft_free);
	g_clear_pointer(&pipes->paths, g_ptr_array_unref);
	g_clear_pointer(&pipes->aliases, g_ptr_array_unref);
}
