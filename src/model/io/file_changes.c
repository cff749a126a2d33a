#include "model/io/file_changes.h"

#include "model/io/files.h"
#include "model/io/streams.h"
#include "model/sched/syscall.h"

/* The same on every architecture that LTTng runs on, but for O_DIRECT, which ARM has elsewhere. */
enum {
	OPEN_DIRECT = 040000,
	OPEN_DIRECT_ON_ARM = 0200000,
	FCNTL_DUP = 0,
	FCNTL_SET_FD = 2,
	FCNTL_DUP_CLOEXEC = 1030,
	RANGE_CLOEXEC = 4,
	UNSHARE_FILES = 0x400,
	BAD_FD = -9,
};

enum {
	PAIR
};

static const struct field_spec fields[] = { [PAIR] = { "?fildes", AS_INTS }, { 0 } };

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
	files_install(ev, use, fd, file);
}

static void open_pipe(const struct current_event *ev, struct file_use *use)
{
	int64_t *pipes = model_state(ev->model, &file_changes_tracker), number = ++*pipes;
	struct file *ends[2];

	if (use->effect != DOES_PIPE || files_pair_end(ev, use, PAIR, 1) == NONE)
		return;
	for (int end = 0; end < 2; end++)
		ends[end] = named_file(
			ev, FILE_PIPE,
			g_strdup_printf("pipe %" PRId64 " of %s", number, ev->thread->comm));
	streams_join(ends[1], ends[0]);
	files_install(ev, use, files_pair_end(ev, use, PAIR, 1), ends[1]);
	files_install(ev, use, files_pair_end(ev, use, PAIR, 0), ends[0]);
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

	switch (use->effect) {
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
	case DOES_SOCKET_PAIR:
		open_pipe(ev, use);
		break;
	case DOES_CREATE:
		files_install(ev, use, result,
			      named_file(ev, FILE_PIPE,
					 g_strconcat("anon_inode:", ev->thread->call.text, NULL)));
		break;
	case DOES_UNSHARE:
		if (use->flags & UNSHARE_FILES)
			descriptors_unshare(ev->model, ev->thread);
		break;
	default:
		break;
	}
}

static void on_call_end(const struct current_event *ev)
{
	struct file_use *use = ev->thread ? files_in_use(ev->thread) : NULL;
	struct syscall_record *record = syscall_just_ended(ev);

	if (!use)
		return;
	if (G_UNLIKELY(use->effect == DOES_COPY)) {
		struct syscall_record other = *record;

		files_other_side(ev, use, &other);
		writer_record(ev->model->writer, SERIES_FILE_OPS, &other.head);
	} else if (use->effect > DOES_COPY && record->ret >= 0) {
		change_table(ev, use, record);
	}
	files_describe(use, record);
	if (record->ret == BAD_FD && use->name < 0)
		record->path = 0;
	files_release(ev->model, use);
}

static const struct handler handlers[] = { { "syscalls:sys_exit", fields, on_call_end }, { 0 } };

/* Its state is how many pipes and pairs of sockets have been made. */
struct tracker file_changes_tracker = { handlers, { .model = sizeof(int64_t) } };
