#include "dialect/arguments.h"

#include "base/text.h"
#include "dialect/constants.h"
#include "dialect/packets.h"
#include "dialect/polls.h"
#include "dialect/signals.h"
#include "event/render.h"

#define AT_CURRENT_FOLDER (-100)

/*
 * The arguments in order, by the kernel's names, which a raw syscall event lacks. After a colon
 * comes a set of constants, or "x" for an address, "o" for octal and "i" for an int.
 */
static const struct {
	const char *calls, *arguments;
} signatures[] = {
	{ "read write getdents64", "fd buf:x count" },
	{ "pread64 pwrite64", "fd buf:x count pos" },
	{ "readv writev", "fd vec:x vlen" },
	{ "close fsync fdatasync syncfs dup fchdir", "fd" },
	{ "open", "filename:x flags:open mode:o" },
	{ "openat", "dfd filename:x flags:open mode:o" },
	{ "access", "filename:x mode:access" },
	{ "faccessat faccessat2", "dfd filename:x mode:access" },
	{ "newfstatat fstatat64", "dfd filename:x statbuf:x flag:at" },
	{ "unlinkat", "dfd pathname:x flag:at" },
	{ "mkdir chmod creat", "pathname:x mode:o" },
	{ "mkdirat fchmodat", "dfd pathname:x mode:o" },
	{ "fstat newfstat", "fd statbuf:x" },
	{ "lseek", "fd offset whence:whence" },
	{ "fcntl fcntl64", "fd cmd:fcntl arg" },
	{ "flock", "fd cmd:flock" },
	{ "ioctl", "fd cmd:x arg:x" },
	{ "dup2", "oldfd newfd" },
	{ "dup3", "oldfd newfd flags:fd_flags" },
	{ "pipe2", "fildes:x flags:fd_flags" },
	{ "mmap mmap2 mmap_pgoff", "addr:x len prot:prot flags:map fd offset" },
	{ "mprotect", "start:x len prot:prot" },
	{ "munmap", "addr:x len" },
	{ "madvise", "start:x len_in behavior:advice" },
	{ "brk", "brk:x" },
	{ "futex futex_time64", "uaddr:x op:futex val:i utime:x" },
	{ "socket socketpair", "family:family type:socket protocol:i" },
	{ "connect bind", "fd uservaddr:x addrlen:i" },
	{ "accept4", "fd upeer_sockaddr:x upeer_addrlen:x flags:accept" },
	{ "sendto", "fd buff:x len flags:message addr:x addr_len:i" },
	{ "recvfrom", "fd ubuf:x size flags:message addr:x" },
	{ "sendmsg recvmsg", "fd msg:x flags:message" },
	{ "shutdown", "fd how:shutdown" },
	{ "epoll_ctl", "epfd op:epoll fd event:x" },
	{ "epoll_wait epoll_pwait", "epfd events:x maxevents:i timeout:i" },
	{ "poll", "ufds:x nfds:i timeout_msecs:i" },
	{ "clone", "flags:clone newsp:x" },
	{ "clone", "clone_flags:clone" },
	{ "wait4", "upid:i stat_addr:x options:wait ru:x" },
	{ "kill tkill", "pid:i sig" },
	{ "tgkill", "tgid:i pid:i sig" },
	{ "rt_sigaction", "sig act:x oact:x" },
	{ "rt_sigprocmask", "how:how nset:x oset:x" },
	{ "clock_nanosleep", "which_clock:clock flags:timer rqtp:x" },
	{ "clock_gettime", "which_clock:clock tp:x" },
	{ "exit exit_group", "error_code:i" },
};

static struct slice name_in(struct slice argument)
{
	return (struct slice){ argument.text, strcspn(argument.text, ": ") };
}

static struct slice kind_in(struct slice argument)
{
	size_t skipped = MIN(name_in(argument).len + 1, argument.len);

	return (struct slice){ argument.text + skipped, argument.len - skipped };
}

/* The word for that argument of the call, or just its name. */
static struct slice argument_named(const char *call, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
		const char *rest = has_word(signatures[i].calls, slice_of(call))
					   ? signatures[i].arguments
					   : NULL;

		for (struct slice word; next_word(&rest, &word);)
			if (has_word(name, name_in(word)))
				return word;
	}
	return slice_of(name);
}

/* False if there is nothing to say but the number. */
static bool append_value(GString *out, const struct traced_call *call, struct slice argument,
			 int64_t value)
{
	struct slice name = name_in(argument), kind = kind_in(argument);

	if (has_word("dfd olddfd newdfd", name) && (int32_t)value == AT_CURRENT_FOLDER) {
		g_string_append(out, "AT_FDCWD");
	} else if (has_word("fd fildes oldfd out_fd fd_in epfd dfd newfd", name) ||
		   has_word("i", kind)) {
		text_append_int(out, (int32_t)value);
		if (call->path && (int32_t)value == call->fd && !kind.len &&
		    !has_word("dfd newfd", name))
			g_string_append_printf(out, "<%s>", call->path);
	} else if (has_word("sig", name) && value > 0) {
		g_autofree char *signal = signal_name(value);

		g_string_append(out, signal);
	} else if (has_word("x o", kind)) {
		g_string_append_printf(out, *kind.text == 'x' ? "%#" PRIx64 : "%#" PRIo64,
				       (uint64_t)value);
	} else {
		return kind.len && constants_append(out, kind, value, call->architecture);
	}
	return true;
}

static void begin_argument(GString *out, size_t start, struct slice name)
{
	g_string_append_printf(out, "%s%.*s=", out->len > start ? " " : "", (int)name.len,
			       name.text);
}

static bool decode_raw(GString *out, const struct traced_call *call, const struct field *args)
{
	size_t at = 0, start = out->len;

	while (at < G_N_ELEMENTS(signatures) &&
	       !has_word(signatures[at].calls, slice_of(call->name)))
		at++;

	const char *rest = at < G_N_ELEMENTS(signatures) ? signatures[at].arguments : NULL;
	struct slice word;

	for (int64_t i = 0; next_word(&rest, &word); i++) {
		int64_t value = event_element(call->entry, args, i);

		begin_argument(out, start, name_in(word));
		if (!append_value(out, call, word, value))
			text_append_int(out, value);
	}
	return out->len > start;
}

/* LTTng spreads a socket's address over several fields, and gives each list's length as one. */
static bool is_left_out(const struct traced_call *call, const struct event *event,
			const struct field *field)
{
	if (field->name[0] == '_' || has_word("ret fds_length overflow", slice_of(field->name)))
		return true;
	if (has_word("dport sport v4addr v6addr", slice_of(field->name)))
		return true;
	return event != call->entry && event_class_field(call->entry->class, field->name);
}

static void append_polled(GString *out, const struct event *event, const struct field *list)
{
	struct polled polled;

	polled_read(&polled, event, (struct poll_fields){ .list = list });
	g_string_append_c(out, '[');
	for (int i = 0; i < MIN(polled.count, MOST_POLLED); i++)
		g_string_append_printf(out, "%s%d", i ? " " : "", polled.fds[i]);
	g_string_append(out, polled.count > MOST_POLLED ? " ...]" : "]");
}

static void decode_fields(GString *out, size_t start, const struct traced_call *call,
			  const struct event *event)
{
	const struct field *layout = event->class->layout;
	g_autofree char *peer = syscall_peer(event);

	for (guint i = event->class->contexts; i < layout->children->len; i++) {
		const struct field *field = field_child(layout, i);
		struct slice argument = g_str_equal(field->name, "family")
						? slice_of("family:family")
						: argument_named(call->name, field->name);

		if (is_left_out(call, event, field))
			continue;
		begin_argument(out, start, slice_of(field->name));
		if (field->kind == FIELD_LIST && g_str_equal(field->name, "fds") &&
		    strstr(call->name, "poll") && !strstr(call->name, "epoll"))
			append_polled(out, event, field);
		else if (!field_is_int(field) || field->labels ||
			 !append_value(out, call, argument, event_int(event, field, 0)))
			render_field(out, event, field);
	}
	if (peer) {
		begin_argument(out, start, slice_of("address"));
		g_string_append(out, peer);
	}
}

void arguments_decode(GString *out, const struct traced_call *call)
{
	const struct field *args = event_class_field(call->entry->class, "args");
	size_t start = out->len;

	if (args && field_is_int_array(args) && decode_raw(out, call, args))
		return;
	decode_fields(out, start, call, call->entry);
	if (call->exit)
		decode_fields(out, start, call, call->exit);
}
