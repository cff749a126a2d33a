/* Open files, and the tables that give them numbers. */
#pragma once

#include "model/threads.h"

extern struct tracker descriptors_tracker;

enum file_type {
	FILE_PLAIN,
	FILE_PIPE,
	FILE_SOCKET
};

/* What open(2) makes, and dup and fork share. References are counted. */
struct file {
	int references;
	enum file_type type;
	bool is_direct, is_cloexec;
	char *path;        /* NULL while unknown */
	int64_t name;      /* see struct late_name_row */
	struct file *same; /* another that turned out to be the same, and awaits its name too */
	struct socket_record *socket;
	const char *socket_kind;
	uint32_t dumped_local, dumped_peer; /* strings: a socket's addresses in the state dump */
	enum socket_side side;
	struct byte_stream *in, *out;      /* what it reads from and writes to, if known */
	struct conversation *conversation; /* see model/net/requests.h; or NULL */
	uint64_t lock;                     /* see model/io/file_locks.h; or 0 */
	struct machine *machine;
};

struct file *file_new(struct machine *machine, enum file_type type);
void file_unref(struct model *model, struct file *file);

/* Takes `path`. */
void file_set_path(struct model *model, struct file *file, char *path);

/* The file's name as a record holds it. One that is unknown now may be filled in later. */
int64_t file_name(struct model *model, struct file *file);

/* Renames every open file at or below `from`. */
void files_rename(struct model *model, struct machine *machine, const char *from, const char *to);

/* The thread's table, which for one that was there before the trace is its process's. */
struct descriptors *descriptors_of(struct model *model, struct thread *thread);

/* A table for the state dump, by a pid or by an address. Both kinds are made on demand. */
struct descriptors *descriptors_for_key(struct machine *machine, int64_t key);

/* NULL if the process has ended. */
struct descriptors *descriptors_of_process(struct model *model, struct machine *machine,
					   int64_t pid);

/* Gives the thread a table of its own, if it shares one. */
void descriptors_unshare(struct model *model, struct thread *thread);

/* NULL if it is known to be closed. One that the trace never touched was open from the start. */
struct file *descriptor_get(struct model *model, struct descriptors *table, int64_t fd);

/* Adds a reference to `file`, which is NULL to close. */
void descriptor_set(struct model *model, struct descriptors *table, int64_t fd, struct file *file,
		    bool is_cloexec);

/* Closes all of a range, or those that exec closes; or marks them for exec to close. */
enum closing {
	CLOSE_ALL,
	CLOSE_CLOEXEC,
	CLOSE_MARK
};
void descriptors_close(struct model *model, struct descriptors *table, int64_t first, int64_t last,
		       enum closing how);

/* What the state dump's line for `fd` is about, or NULL if events have replaced that already. */
struct file *descriptor_from_start(struct model *model, struct descriptors *table, int64_t fd);

/* The working directory, or NULL if it is unknown. */
struct file *descriptors_cwd(const struct descriptors *table);
void descriptors_set_cwd(struct model *model, struct descriptors *table, struct file *folder);
