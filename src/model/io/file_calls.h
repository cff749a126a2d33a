/* Which syscalls touch files, and where their arguments are. */
#pragma once

#include "event/event.h"

enum file_effect {
	DOES_NOTHING,
	DOES_READ,
	DOES_WRITE,
	DOES_COPY, /* reads `fd`, and writes `other_fd` */
	DOES_OPEN,
	DOES_CLOSE,
	DOES_CLOSE_RANGE,
	DOES_DUP,
	DOES_FCNTL,
	DOES_RENAME,
	DOES_CHDIR,
	DOES_PIPE,
	DOES_SOCKET,
	DOES_CONNECT,
	DOES_ACCEPT,
	DOES_CREATE, /* a descriptor with no path, such as an eventfd */
	DOES_UNSHARE,
};

/* For one class of entry or exit events. A field is NULL where the class lacks it. */
struct file_call {
	enum file_effect effect;
	const char *name;
	const struct field *fd, *other_fd, *path, *other_path;
	const struct field *flags, *command, *argument, *family, *type, *port, *address[2], *pair;
};

/* NULL if the call has nothing to do with files. The caller frees it. */
struct file_call *file_call_bind(const struct event_class *class, struct slice name);
