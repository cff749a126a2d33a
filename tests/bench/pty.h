/* Drives a program on a pseudo-terminal of 200x50, and times its output. It dies on failure. */
#pragma once

#include "tests/bench/process.h"

struct pty {
	int fd;
	pid_t pid;
	const char *name;
	int64_t sent_at, heard_at; /* the start or the last keys, and the last byte */
	GString *output;           /* since `sent_at` */
};

struct pty pty_start(const char *const *argv);
void pty_send(struct pty *pty, const char *keys);

/* Waits for a match of `pattern`, in bytes, and returns the time from `sent_at` to it. */
int64_t pty_await(struct pty *pty, const char *pattern);

/*
 * Waits until the program has been both silent and idle for `silence`. Returns the time from
 * `sent_at` to the last byte, or NONE if there was none.
 */
int64_t pty_settle(struct pty *pty, int64_t silence);

/* Sends the keys that end the program, and returns its peak memory. */
int64_t pty_finish(struct pty *pty, const char *keys);
