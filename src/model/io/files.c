#include "model/io/files.h"

#include "model/io/file_calls.h"
#include "model/net/links.h"
#include "model/net/sockets.h"

/* The same on every architecture that LTTng runs on, but for O_DIRECT, which ARM has elsewhere. */
enum {
	CWD_FD = -100,
	OPEN_DIRECT = 040000,
	OPEN_DIRECT_ON_ARM = 0200000,
	OPEN_CLOEXEC = 02000000
};
enum {
	FCNTL_DUP = 0,
	FCNTL_SET_FD = 2,
	FCNTL_DUP_CLOEXEC = 1030,
	RANGE_CLOEXEC = 4,
	UNSHARE_FILES = 0x400
};
enum {
	BAD_FD = -9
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

static bool is_stream(const struct file *file)
{
	return file && (file->type != FILE_PLAIN || file->in || file->out);
}

static void note_path(const struct current_event *ev, const struct file_call *how,
		      struct file_use *use, struct slice path)
{
	int64_t folder = how->fd ? use->fd : CWD_FD;

	use->fd = NONE;
	if (how->effect == DOES_NOTHING && is_tidy(path)) {
		use->name = writer_slice(ev->model->writer, path);
		return;
	}
	use->path = resolve(ev, folder, path);
	use->name = writer_string(ev->model->writer, use->path);
	if (how->other_path && event_text(ev->event, how->other_path).len)
		use->other_path = resolve(ev, (int32_t)event_int(ev->event, how->other_fd, CWD_FD),
					  event_text(ev->event, how->other_path));
}

void files_on_entry(const struct current_event *ev, struct call *call)
{
	const struct file_call *how = ev->binding->file_call;
	struct file_use *use = &call->use;
	struct slice path = event_text(ev->event, how->path);

	use->how = how;
	use->name = 0;
	use->fd = how->fd ? (int32_t)event_int(ev->event, how->fd, 0) : NONE;
	if (path.len) {
		note_path(ev, how, use, path);
	} else if (how->fd && (use->file = hold(ev, use->fd))) {
		use->name = file_name(ev->model, use->file);
		if (how->effect == DOES_WRITE && is_stream(use->file))
			links_on_write_entry(use->file, ev->thread);
	}
	if (G_LIKELY(how->effect <= DOES_WRITE))
		return;
	use->flags = event_int(ev->event, how->flags ? how->flags : how->type, 0);
	use->command = event_int(ev->event, how->command ? how->command : how->family, 0);
	use->other = event_int(ev->event, how->argument ? how->argument : how->other_fd, NONE);
	if (how->effect == DOES_CONNECT)
		sockets_connect(ev, how, use);
	/* Another thread may get the number before this call returns. */
	if (how->effect == DOES_CLOSE)
		descriptor_set(ev->model, descriptors_of(ev->model, ev->thread), use->fd, NULL,
			       false);
}

void files_release(struct model *model, struct call *call)
{
	struct file_use *use = &call->use;

	file_unref(model, g_steal_pointer(&use->file));
	g_clear_pointer(&use->path, g_free);
	g_clear_pointer(&use->other_path, g_free);
	use->how = NULL;
}

/* Takes `file`, and makes it the one that the record is about. */
static void install(const struct current_event *ev, struct file_use *use, int64_t fd,
		    struct file *file)
{
	descriptor_set(ev->model, descriptors_of(ev->model, ev->thread), fd, file,
		       use->flags & OPEN_CLOEXEC);
	use->fd = fd;
	use->name = file->name;
	file_unref(ev->model, file);
}

/* Takes `path`, which may be NULL. */
static struct file *named_file(const struct current_event *ev, enum file_type type, char *path)
{
	struct file *file = file_new(ev->machine, type);

	if (path)
		file_set_path(ev->model, file, path);
	return file;
}

static void open_file(const struct current_event *ev, struct file_use *use, int64_t fd)
{
	const char *machine = ev->binding->channel->source->machine;
	struct file *file = named_file(ev, FILE_PLAIN, g_steal_pointer(&use->path));

	file->is_direct =
		use->flags & (machine && machine[0] == 'a' ? OPEN_DIRECT_ON_ARM : OPEN_DIRECT);
	install(ev, use, fd, file);
}

static void open_pair(const struct current_event *ev, struct file_use *use)
{
	const struct field *pair = ev->binding->file_call ? ev->binding->file_call->pair : NULL;
	int64_t number = ++ev->model->pipe_count, fds[2];
	struct file *ends[2];

	if (event_element(ev->event, pair, 1) == NONE)
		return;
	for (int end = 0; end < 2; end++) {
		fds[end] = event_element(ev->event, pair, end);
		ends[end] = use->how->family
				    ? sockets_new(ev, use, fds[end])
				    : named_file(ev, FILE_PIPE,
						 g_strdup_printf("pipe %" PRId64 " of %s", number,
								 ev->thread->comm));
	}
	links_join(ends[1], ends[0]);
	install(ev, use, fds[1], ends[1]);
	install(ev, use, fds[0], ends[0]);
}

static void control(const struct current_event *ev, const struct file_use *use, int64_t result)
{
	struct descriptors *table = descriptors_of(ev->model, ev->thread);

	if (use->command == FCNTL_DUP || use->command == FCNTL_DUP_CLOEXEC)
		descriptor_set(ev->model, table, result, use->file,
			       use->command == FCNTL_DUP_CLOEXEC);
	else if (use->command == FCNTL_SET_FD)
		descriptor_set(ev->model, table, use->fd, use->file, use->other & 1);
}

static void change_folder(const struct current_event *ev, struct file_use *use)
{
	if (use->path)
		use->file = named_file(ev, FILE_PLAIN, g_steal_pointer(&use->path));
	descriptors_set_cwd(ev->model, descriptors_of(ev->model, ev->thread), use->file);
}

static void rename_file(const struct current_event *ev, struct file_use *use,
			struct syscall_record *record)
{
	if (!use->path || !use->other_path)
		return;
	files_rename(ev->model, ev->machine, use->path, use->other_path);
	record->old_path = use->name;
	use->name = writer_string(ev->model->writer, use->other_path);
}

static void change_table(const struct current_event *ev, struct file_use *use,
			 struct syscall_record *record)
{
	struct descriptors *table = descriptors_of(ev->model, ev->thread);
	int64_t result = record->ret;

	switch (use->how->effect) {
	case DOES_OPEN:
		open_file(ev, use, result);
		break;
	case DOES_CLOSE_RANGE:
		descriptors_close(ev->model, table, use->fd,
				  use->other < 0 ? INT32_MAX : use->other,
				  use->flags & RANGE_CLOEXEC ? CLOSE_MARK : CLOSE_ALL);
		break;
	case DOES_DUP:
		descriptor_set(ev->model, table, result, use->file, use->flags & OPEN_CLOEXEC);
		break;
	case DOES_FCNTL:
		control(ev, use, result);
		break;
	case DOES_RENAME:
		rename_file(ev, use, record);
		break;
	case DOES_CHDIR:
		change_folder(ev, use);
		break;
	case DOES_PIPE:
		open_pair(ev, use);
		break;
	case DOES_SOCKET:
	case DOES_ACCEPT:
		install(ev, use, result,
			use->how->effect == DOES_SOCKET ? sockets_new(ev, use, result)
							: sockets_accept(ev, use, result));
		break;
	case DOES_CREATE:
		install(ev, use, result,
			named_file(ev, FILE_PIPE,
				   g_strconcat("anon_inode:", use->how->name, NULL)));
		break;
	case DOES_UNSHARE:
		if (use->flags & UNSHARE_FILES)
			descriptors_unshare(ev->model, ev->thread);
		break;
	default:
		break;
	}
}

static void record_other_side(const struct current_event *ev, const struct file_use *use,
			      struct syscall_record record)
{
	struct file *file =
		descriptor_get(ev->model, descriptors_of(ev->model, ev->thread), use->other);

	record.op = OP_WRITE;
	record.fd = use->other;
	record.path = file ? file_name(ev->model, file) : 0;
	if (file && file->type == FILE_SOCKET)
		sockets_count(ev, file, &record);
	if (is_stream(file))
		links_on_transfer(ev->model, ev->thread, file, &record);
	writer_record(ev->model->writer, SERIES_FILE_OPS, &record.head);
}

enum file_op files_op(const struct call *call)
{
	enum file_effect effect = call->use.how->effect;

	if (effect == DOES_READ || effect == DOES_COPY)
		return OP_READ;
	return effect == DOES_WRITE ? OP_WRITE : effect == DOES_UNSHARE ? OP_NONE : OP_OTHER;
}

void files_on_exit(const struct current_event *ev, struct call *call, struct syscall_record *record)
{
	struct file_use *use = &call->use;
	enum file_effect effect = use->how->effect;

	record->op = files_op(call);
	record->fd = use->fd;
	if (use->file && use->file->type == FILE_SOCKET)
		sockets_count(ev, use->file, record);
	if (is_stream(use->file))
		links_on_transfer(ev->model, ev->thread, use->file, record);
	if (G_UNLIKELY(effect == DOES_COPY))
		record_other_side(ev, use, *record);
	else if (effect > DOES_COPY && record->ret >= 0)
		change_table(ev, use, record);

	record->fd = use->fd;
	record->path = record->ret == BAD_FD && use->name < 0 ? 0 : use->name;
	files_release(ev->model, call);
}

void files_on_dump(const struct current_event *ev)
{
	int64_t address = get_int(ev, F_TABLE, 0), flags = get_int(ev, F_FLAGS, 0);
	struct descriptors *table =
		address ? descriptors_for_key(ev->machine, address)
			: descriptors_of_process(ev->model, ev->machine, get_int(ev, F_PID, 0));
	struct slice name = get_text(ev, F_NAME);

	for (struct file *file =
		     table && name.len
			     ? descriptor_from_start(ev->model, table, get_int(ev, F_NUMBER, -1))
			     : NULL;
	     file; file = file->double_) {
		if (file->path)
			continue;
		char *path = g_strndup(name.text, name.len);

		if (path[0] != '/')
			file->type = g_str_has_prefix(path, "socket:") ? FILE_SOCKET : FILE_PIPE;
		file->is_cloexec = flags & OPEN_CLOEXEC;
		file_set_path(ev->model, file, path);
	}
}
