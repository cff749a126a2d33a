#include "model/io/file_calls.h"

/* With a path, the descriptor is the folder that it is relative to. */
static const struct {
	enum file_effect effect;
	const char *names;
} calls[] = {
	{ DOES_READ, "read readv pread64 preadv preadv2 recv recvfrom recvmsg" },
	{ DOES_WRITE, "write writev pwrite64 pwritev pwritev2 send sendto sendmsg vmsplice" },
	{ DOES_COPY, "sendfile sendfile64 splice copy_file_range" },
	{ DOES_OPEN, "open openat openat2 creat" },
	{ DOES_CLOSE, "close" },
	{ DOES_CLOSE_RANGE, "close_range" },
	{ DOES_DUP, "dup dup2 dup3" },
	{ DOES_FCNTL, "fcntl fcntl64" },
	{ DOES_RENAME, "rename renameat renameat2" },
	{ DOES_CHDIR, "chdir fchdir" },
	{ DOES_PIPE, "pipe pipe2 socketpair" },
	{ DOES_SOCKET, "socket" },
	{ DOES_CONNECT, "connect" },
	{ DOES_ACCEPT, "accept accept4" },
	{ DOES_UNSHARE, "unshare" },
	{ DOES_CREATE, "eventfd eventfd2 epoll_create epoll_create1 timerfd_create signalfd "
		       "signalfd4 inotify_init "
		       "inotify_init1 memfd_create pidfd_open perf_event_open io_uring_setup "
		       "userfaultfd fanotify_init" },
	{ DOES_NOTHING, "lseek llseek fsync fdatasync syncfs sync_file_range sync_file_range2 "
			"truncate truncate64 ftruncate ftruncate64 "
			"fallocate stat lstat fstat newstat newlstat newfstat newfstatat stat64 "
			"lstat64 fstat64 fstatat64 statx statfs "
			"fstatfs statfs64 fstatfs64 access faccessat faccessat2 unlink unlinkat "
			"mkdir mkdirat rmdir mknod mknodat link "
			"linkat readlink readlinkat chmod fchmod fchmodat chown lchown fchown "
			"fchownat utimensat getdents getdents64 "
			"flock ioctl fadvise64 fadvise64_64 readahead getxattr lgetxattr fgetxattr "
			"setxattr lsetxattr fsetxattr "
			"bind listen shutdown sendmmsg recvmmsg tee execve execveat" },
};

static const struct field *find(const struct event_class *class, const char *names,
				bool (*fits)(const struct field *))
{
	g_auto(GStrv) list = g_strsplit(names, " ", -1);

	for (char **name = list; *name; name++) {
		const struct field *field = event_class_field(class, *name);

		if (field && fits(field))
			return field;
	}
	return NULL;
}

static struct file_call *bind(const struct event_class *class, enum file_effect effect,
			      const char *name)
{
	struct file_call call = {
		effect,
		g_intern_string(name),
		.fd = find(class, "fd fildes oldfd in_fd fd_in fdin dfd olddfd", field_is_int),
		.other_fd = find(class, "out_fd fd_out newdfd max_fd", field_is_int),
		.path = find(class, "filename pathname path oldname", field_is_text),
		.other_path = find(class, "newname", field_is_text),
		.flags = find(class, "flags flag unshare_flags", field_is_int),
		.command = find(class, "cmd", field_is_int),
		.argument = find(class, "arg", field_is_int),
		.family = find(class, "family", field_is_int),
		.type = find(class, "type", field_is_int),
		.port = find(class, "dport sport", field_is_int),
		.address = { find(class, "v4addr", field_is_int_array),
			     find(class, "v6addr", field_is_int_array) },
		.pair = find(class, "fildes socket", field_is_int_array),
	};

	return g_memdup2(&call, sizeof call);
}

struct file_call *file_call_bind(const struct event_class *class, struct slice name)
{
	g_autofree char *wanted = g_strndup(name.text, name.len);

	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
		g_auto(GStrv) names = g_strsplit(calls[i].names, " ", -1);

		if (g_strv_contains((const char *const *)names, wanted))
			return bind(class, calls[i].effect, wanted);
	}
	return NULL;
}
