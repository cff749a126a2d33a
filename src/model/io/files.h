/* Which file each syscall is about. That is looked up at the call's entry. */
#pragma once

#include "model/io/descriptors.h"

/* O_CLOEXEC, which is the same on every architecture that LTTng runs on. */
#define OPEN_CLOEXEC 02000000

enum file_effect {
	NO_FILE,
	DOES_NOTHING, /* to the file or to the table of descriptors */
	DOES_READ,
	DOES_WRITE,
	DOES_COPY, /* reads `fd`, and writes `other` */
	DOES_OPEN,
	DOES_CLOSE,
	DOES_CLOSE_RANGE,
	DOES_DUP,
	DOES_FCNTL,
	DOES_RENAME,
	DOES_CHDIR,
	DOES_PIPE,
	DOES_SOCKET,
	DOES_SOCKET_PAIR,
	DOES_CONNECT,
	DOES_ACCEPT,
	DOES_CREATE, /* a descriptor with no path, such as an eventfd */
	DOES_UNSHARE,
};

/* What a syscall that has been entered does with files. It owns its file and its paths. */
struct file_use {
	enum file_effect effect;

	struct file *file;
	char *path, *other_path;
	int64_t fd, name;
	int64_t flags, command, other; /* only for the effects from DOES_COPY on */
	int64_t made[2]; /* its last two new descriptors, if the trace tells; else NONE */
};

extern struct tracker files_tracker;

/*
 * NULL unless the thread is in a call about a file. Handlers of the call's exit still get it, up to
 * that of file_changes_tracker.
 */
static inline struct file_use *files_in_use(const struct thread *thread)
{
	struct file_use *use = thread_state(thread, &files_tracker);

	return use->effect ? use : NULL;
}

/* Puts the call's operation, descriptor and file in its record. */
void files_describe(const struct file_use *use, struct syscall_record *record);

/* Gives the file that a copy writes to, or NULL, and makes `record` describe that side. */
struct file *files_other_side(const struct current_event *ev, const struct file_use *use,
			      struct syscall_record *record);

/* Takes `file`, which the call has made, and makes it the one that the call is about. */
void files_install(const struct current_event *ev, struct file_use *use, int64_t fd,
		   struct file *file);

/*
 * The descriptor at `index` of the two that pipe(2) or socketpair(2) made, or NONE. `listed` is the
 * field in which LTTng gives them.
 */
int64_t files_pair_end(const struct current_event *ev, const struct file_use *use, size_t listed,
		       int index);

/* Lets go of what the call holds. */
void files_release(struct model *model, struct file_use *use);
