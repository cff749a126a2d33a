#include "model/io/files.h"

#include "model/io/streams.h"

/* AT_FDCWD */
#define CWD_FD (-100)
/* MSG_PEEK */
#define MESSAGE_PEEK 2

enum {
	FD,
	OTHER_FD,
	PATH,
	OTHER_PATH,
	FLAGS,
	COMMAND,
	ARGUMENT
};

/* With a path, the descriptor is the folder that it is relative to. */
static const struct field_spec call_fields[] = {
	[FD] = { "?fd fildes oldfd in_fd fd_in fdin dfd olddfd" },
	[OTHER_FD] = { "?out_fd fd_out newdfd max_fd" },
	[PATH] = { "?filename pathname path oldname", AS_TEXT },
	[OTHER_PATH] = { "?newname", AS_TEXT },
	[FLAGS] = { "?flags flag unshare_flags type" },
	[COMMAND] = { "?cmd family" },
	[ARGUMENT] = { "?arg out_fd fd_out newdfd max_fd" },
	{ 0 },
};

enum {
	DUMPED_PID = OTHER_FD,
	DUMPED_TABLE = OTHER_PATH
};

static const struct field_spec dump_fields[] = {
	[FD] = { "fd" },
	[DUMPED_PID] = { "?pid" },
	[PATH] = { "filename", AS_TEXT },
	[DUMPED_TABLE] = { "?file_table_address" },
	[FLAGS] = { "?flags" },
	{ 0 },
};

/* Removes ".", ".." and doubled slashes by the text alone. */
static char *tidy(const char *path)
{
	GString *out = g_string_new(path[0] == '/' ? "/" : NULL);
	size_t root = out->len;

	for (size_t len; *path; path += len + (path[len] == '/')) {
		const char *last = memrchr(out->str + root, '/', out->len - root);
		const char *leaf = last ? last + 1 : out->str + root;

		len = strcspn(path, "/");
		if (len == 2 && strncmp(path, "..", 2) == 0 &&
		    (*leaf ? !g_str_equal(leaf, "..") : root))
			g_string_truncate(out, last ? (size_t)(last - out->str) : root);
		else if (len > 1 || (len == 1 && *path != '.'))
			g_string_append_len(g_string_append(out, *leaf ? "/" : ""), path,
					    (gssize)len);
	}
	return g_string_free(g_string_append(out, out->len ? "" : "."), FALSE);
}

static bool is_tidy(struct slice path)
{
	const char *last = path.text + path.len - 1;

	if (path.text[0] != '/' || *last == '/')
		return false;
	for (const char *slash = path.text; slash;
	     slash = memchr(slash + 1, '/', (size_t)(last - slash)))
		if (slash[1] == '.' || slash[1] == '/')
			return false;
	return true;
}

static char *resolve(const struct current_event *ev, int64_t folder_fd, struct slice path)
{
	struct descriptors *table = descriptors_of(ev->model, ev->thread);
	const struct file *folder = folder_fd == CWD_FD
					    ? descriptors_cwd(table)
					    : descriptor_get(ev->model, table, folder_fd);
	bool is_relative = path.text[0] != '/' && folder && folder->path;
	g_autofree char *joined = g_strdup_printf("%s%s%.*s", is_relative ? folder->path : "",
						  is_relative ? "/" : "", (int)path.len, path.text);

	return tidy(joined);
}

static struct file *hold(const struct current_event *ev, int64_t fd)
{
	struct file *file = descriptor_get(ev->model, descriptors_of(ev->model, ev->thread), fd);

	if (file)
		file->references++;
	return file;
}

static void note_path(const struct current_event *ev, struct file_use *use, struct slice path)
{
	int64_t folder = get_field(ev, FD) ? use->fd : CWD_FD;

	use->fd = NONE;
	if (use->effect == DOES_NOTHING && is_tidy(path)) {
		use->name = writer_slice(ev->model->writer, path);
		return;
	}
	use->path = resolve(ev, folder, path);
	use->name = writer_string(ev->model->writer, use->path);
	if (get_text(ev, OTHER_PATH).len)
		use->other_path = resolve(ev, (int32_t)get_int(ev, OTHER_FD, CWD_FD),
					  get_text(ev, OTHER_PATH));
}

/* The data that recv(2) only peeks at is still there to be read. */
static bool only_peeks(const struct current_event *ev)
{
	return ev->handler->tag == DOES_READ && get_int(ev, FLAGS, 0) & MESSAGE_PEEK &&
	       g_str_has_prefix(ev->binding->subject_text, "recv");
}

static void on_entry(const struct current_event *ev)
{
	if (!is_task(ev->thread))
		return;

	struct file_use *use = thread_state(ev->thread, &files_tracker);
	struct slice path = get_text(ev, PATH);

	use->effect = only_peeks(ev) ? DOES_NOTHING : (enum file_effect)ev->handler->tag;
	use->name = 0;
	use->fd = get_field(ev, FD) ? (int32_t)get_int(ev, FD, 0) : NONE;
	if (path.len)
		note_path(ev, use, path);
	else if (get_field(ev, FD))
		use->file = hold(ev, use->fd);
	if (use->file)
		use->name = file_name(ev->model, use->file);
	if (use->effect == DOES_WRITE && is_stream(use->file))
		stream_begin_write(stream_out_of(use->file), thread_id(ev->thread), ev->ts);
	if (G_LIKELY(use->effect <= DOES_WRITE))
		return;

	use->flags = get_int(ev, FLAGS, 0);
	use->command = get_int(ev, COMMAND, 0);
	use->other = get_int(ev, ARGUMENT, NONE);
	use->made[0] = use->made[1] = NONE;
	/* Another thread may get the number before this call returns. */
	if (use->effect == DOES_CLOSE)
		descriptor_set(ev->model, descriptors_of(ev->model, ev->thread), use->fd, NULL,
			       false);
}

/* ttop's recorder gives a call's paths in an event of their own, after its entry. */
static void on_paths(const struct current_event *ev)
{
	struct file_use *use = is_task(ev->thread) ? files_in_use(ev->thread) : NULL;

	if (!use || use->path || !get_text(ev, PATH).len)
		return;
	use->fd = (int32_t)get_int(ev, FD, CWD_FD);
	note_path(ev, use, get_text(ev, PATH));
}

static void on_descriptor(const struct current_event *ev)
{
	struct file_use *use = is_task(ev->thread) ? files_in_use(ev->thread) : NULL;

	if (!use)
		return;
	use->made[0] = use->made[1];
	use->made[1] = get_int(ev, FD, NONE);
}

int64_t files_pair_end(const struct current_event *ev, const struct file_use *use, size_t listed,
		       int index)
{
	if (get_field(ev, listed))
		return get_element(ev, listed, index);
	return use->made[0] == NONE ? NONE : use->made[index];
}

void files_describe(const struct file_use *use, struct syscall_record *record)
{
	enum file_effect effect = use->effect;

	record->op = effect == DOES_READ || effect == DOES_COPY ? OP_READ
		     : effect == DOES_WRITE                     ? OP_WRITE
		     : effect == DOES_UNSHARE                   ? OP_NONE
								: OP_OTHER;
	record->fd = use->fd;
	record->path = use->name;
}

struct file *files_other_side(const struct current_event *ev, const struct file_use *use,
			      struct syscall_record *record)
{
	struct file *file =
		descriptor_get(ev->model, descriptors_of(ev->model, ev->thread), use->other);

	record->op = OP_WRITE;
	record->fd = use->other;
	record->path = file ? file_name(ev->model, file) : 0;
	return file;
}

void files_release(struct model *model, struct file_use *use)
{

	file_unref(model, g_steal_pointer(&use->file));
	g_clear_pointer(&use->path, g_free);
	g_clear_pointer(&use->other_path, g_free);
	use->effect = NO_FILE;
}

void files_install(const struct current_event *ev, struct file_use *use, int64_t fd,
		   struct file *file)
{
	descriptor_set(ev->model, descriptors_of(ev->model, ev->thread), fd, file,
		       use->flags & OPEN_CLOEXEC);
	use->fd = fd;
	use->name = file->name;
	file_unref(ev->model, file);
}

static void on_dump(const struct current_event *ev)
{
	int64_t address = get_int(ev, DUMPED_TABLE, 0), flags = get_int(ev, FLAGS, 0);
	struct descriptors *table = address ? descriptors_for_key(ev->machine, address)
					    : descriptors_of_process(ev->model, ev->machine,
								     get_int(ev, DUMPED_PID, 0));
	struct slice name = get_text(ev, PATH);

	for (struct file *file = table && name.len ? descriptor_from_start(ev->model, table,
									   get_int(ev, FD, -1))
						   : NULL;
	     file; file = file->same) {
		if (file->path)
			continue;
		char *path = g_strndup(name.text, name.len);

		if (path[0] != '/')
			file->type = g_str_has_prefix(path, "socket:") ? FILE_SOCKET : FILE_PIPE;
		file->is_cloexec = flags & OPEN_CLOEXEC;
		file_set_path(ev->model, file, path);
	}
}

static void on_abandoned(struct model *model, struct thread *thread, struct syscall_record *record)
{
	struct file_use *use = files_in_use(thread);

	if (!use)
		return;
	files_describe(use, record);
	files_release(model, use);
}

#define CALLS(effect, names)                                                                       \
	{                                                                                          \
		"syscalls:sys_enter", call_fields, on_entry, names, effect                         \
	}

static const struct handler handlers[] = {
	CALLS(DOES_READ, "read readv pread64 preadv preadv2 recv recvfrom recvmsg"),
	CALLS(DOES_WRITE, "write writev pwrite64 pwritev pwritev2 send sendto sendmsg vmsplice"),
	CALLS(DOES_COPY, "sendfile sendfile64 splice copy_file_range"),
	CALLS(DOES_OPEN, "open openat openat2 creat"),
	CALLS(DOES_CLOSE, "close"),
	CALLS(DOES_CLOSE_RANGE, "close_range"),
	CALLS(DOES_DUP, "dup dup2 dup3"),
	CALLS(DOES_FCNTL, "fcntl fcntl64"),
	CALLS(DOES_RENAME, "rename renameat renameat2"),
	CALLS(DOES_CHDIR, "chdir fchdir"),
	CALLS(DOES_PIPE, "pipe pipe2"),
	CALLS(DOES_SOCKET, "socket"),
	CALLS(DOES_SOCKET_PAIR, "socketpair"),
	CALLS(DOES_CONNECT, "connect"),
	CALLS(DOES_ACCEPT, "accept accept4"),
	CALLS(DOES_UNSHARE, "unshare"),
	CALLS(DOES_CREATE, "eventfd eventfd2 epoll_create epoll_create1 timerfd_create signalfd "
			   "signalfd4 inotify_init inotify_init1 memfd_create pidfd_open "
			   "perf_event_open io_uring_setup userfaultfd fanotify_init"),
	CALLS(DOES_NOTHING,
	      "lseek llseek fsync fdatasync syncfs sync_file_range sync_file_range2 "
	      "truncate truncate64 ftruncate ftruncate64 fallocate stat lstat fstat newstat "
	      "newlstat newfstat newfstatat stat64 lstat64 fstat64 fstatat64 statx statfs "
	      "fstatfs statfs64 fstatfs64 access faccessat faccessat2 unlink unlinkat "
	      "mkdir mkdirat rmdir mknod mknodat link linkat readlink readlinkat chmod "
	      "fchmod fchmodat chown lchown fchown fchownat utimensat getdents getdents64 "
	      "flock ioctl fadvise64 fadvise64_64 readahead getxattr lgetxattr fgetxattr "
	      "setxattr lsetxattr fsetxattr bind listen shutdown sendmmsg recvmmsg tee "
	      "execve execveat"),
	{ "ttop:call_path", call_fields, on_paths },
	{ "ttop:call_rename", call_fields, on_paths },
	{ "ttop:call_descriptor", call_fields, on_descriptor },
	{ "state_dump:file", dump_fields, on_dump },
	{ 0 },
};

struct tracker files_tracker = { handlers,
				 { .thread = sizeof(struct file_use) },
				 .call_abandoned = on_abandoned };
