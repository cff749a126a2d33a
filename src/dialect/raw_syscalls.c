#include "dialect/raw_syscalls.h"

#define MAX_ARGUMENTS 6

/* The arguments that trackers read, in order. "-" is one that none does. */
static const struct signature {
	const char *calls, *arguments;
} signatures[] = {
	{ "clone", "clone_flags" },
	{ "futex futex_time64", "uaddr op val utime" },
	{ "poll ppoll", "- nfds" },
	{ "kill tkill", "pid sig" },
	{ "tgkill", "tgid pid sig" },
	{ "read readv pread64 preadv preadv2 recvmmsg write writev pwrite64 "
	  "pwritev pwritev2 send sendto sendmsg sendmmsg vmsplice close dup fchdir connect accept "
	  "lseek fsync fdatasync syncfs sync_file_range ftruncate fallocate fstat newfstat fstatfs "
	  "fchmod fchown getdents getdents64 fadvise64 readahead bind listen shutdown",
	  "fd" },
	{ "recv recvfrom", "fd - - flags" },
	{ "recvmsg", "fd - flags" },
	{ "fcntl fcntl64 flock ioctl", "fd cmd arg" },
	{ "exit exit_group", "error_code" },
	{ "mmap mmap2", "addr len prot flags" },
	{ "munmap", "addr len" },
	{ "sched_setaffinity", "pid" },
	{ "accept4", "fd - - flags" },
	{ "dup2", "oldfd" },
	{ "dup3", "oldfd - flags" },
	{ "close_range", "fd max_fd flags" },
	{ "open", "- flags" },
	{ "openat", "- - flags" },
	{ "socket socketpair", "family type" },
	{ "sendfile sendfile64", "out_fd in_fd" },
	{ "splice copy_file_range", "fd_in - fd_out" },
	{ "unshare", "unshare_flags" },
};

const char *syscall_argument_names(struct slice call)
{
	for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
		if (has_word(signatures[i].calls, call))
			return signatures[i].arguments;
	return NULL;
}

bool raw_syscalls_bind(const struct event_class *class, struct event_name name,
		       struct raw_syscalls *raw)
{
	const struct field *arguments = event_class_field(class, "args");

	*raw = (struct raw_syscalls){ event_class_field(class, "id"),
				      arguments && field_is_int_array(arguments) ? arguments : NULL,
				      event_name_is(name, "raw_syscalls:sys_exit"),
				      g_str_has_prefix(class->name, "compat_") };
	return (event_name_is(name, "raw_syscalls:sys_enter") ||
		event_name_is(name, "raw_syscalls:sys_exit")) &&
	       field_is_int(raw->number);
}

static uint32_t count_arguments(const struct raw_syscalls *raw, const struct event *event)
{
	const uint8_t *at = raw->arguments ? event_at(event, raw->arguments) : NULL;
	uint32_t count = at ? field_elements(raw->arguments, &at) : 0;

	return MIN(count, MAX_ARGUMENTS);
}

uint64_t raw_syscall_key(const struct raw_syscalls *raw, const struct event *event)
{
	return (uint64_t)event_int(event, raw->number, 0) * (MAX_ARGUMENTS + 1) +
	       count_arguments(raw, event);
}

/* Adds a field that reads the integer at `offset` bytes past the start of `place`. */
static void add_alias(struct field *layout, const char *name, const struct field *integer,
		      const struct field *place, uint32_t offset)
{
	struct field *alias = field_new(name, integer->kind, integer->size);

	field_add(layout, alias);
	alias->after = place->after;
	alias->offset = place->offset + offset;
}

static void add_arguments(struct field *layout, const struct raw_syscalls *raw, uint32_t count,
			  const char *names)
{
	const struct field *element = field_child(raw->arguments, 0);
	uint32_t first = raw->arguments->kind == FIELD_LIST ? sizeof(uint32_t) : 0;
	struct slice word;

	for (uint32_t i = 0; i < count && next_word(&names, &word); i++) {
		g_autofree char *name = slice_dup(word);

		add_alias(layout, name, element, raw->arguments, first + i * element->size);
	}
}

struct event_class *raw_syscall_class(const struct raw_syscalls *raw,
				      enum architecture architecture, const struct event *event)
{
	int64_t number = event_int(event, raw->number, 0);
	struct slice call = abi_syscall_name(architecture, number);
	const struct field *result = event_class_field(event->class, "ret");
	const char *side = raw->is_exit ? "exit" : "entry";
	g_autofree char *name =
		call.len ? g_strdup_printf("syscall_%s_%.*s", side, (int)call.len, call.text)
			 : g_strdup_printf("syscall_%s_syscall_%" PRId64, side, number);
	struct field *layout = field_new("", FIELD_STRUCT, 0);

	if (result && field_is_int(result))
		add_alias(layout, "ret", result, result, 0);
	if (raw->arguments)
		add_arguments(layout, raw, count_arguments(raw, event),
			      syscall_argument_names(call));
	return event_class_new(name, layout, 0);
}
