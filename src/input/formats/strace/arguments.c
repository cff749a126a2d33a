#include "input/formats/strace/arguments.h"

#include "base/take.h"
#include "dialect/constants.h"
#include "dialect/raw_syscalls.h"

/* The calls that take paths, which the tables for raw syscalls cannot name. "$" marks one. */
static const char *const signatures[][2] = {
	{ "open", "$filename flags" },
	{ "openat", "dfd $filename flags" },
	{ "openat2 newfstatat fstatat64 statx faccessat faccessat2 unlinkat mkdirat mknodat "
	  "readlinkat "
	  "fchmodat fchownat utimensat execveat",
	  "dfd $filename" },
	{ "creat stat lstat stat64 lstat64 access unlink mkdir rmdir mknod readlink chmod chown "
	  "lchown "
	  "truncate statfs chdir execve getxattr lgetxattr setxattr lsetxattr",
	  "$filename" },
	{ "rename", "$oldname $newname" },
	{ "renameat renameat2", "olddfd $oldname newdfd $newname" },
	{ "pipe2", "- flags" },
};

static const char *past_string(const char *at)
{
	for (at++; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	return at + (*at == '"');
}

/* A path that -y has added may hold anything but a ">". That of -yy for a socket has "->". */
static const char *past_path(const char *at)
{
	while (*at && (*at != '>' || (at[-1] == '-' && at[1] != ',' && at[1] != ')')))
		at++;
	return at;
}

const char *strace_split(const char *text, struct arguments *arguments)
{
	const char *at = text, *start = text;
	int depth = 0;

	for (arguments->count = 0;;) {
		bool is_end = !*at || (!depth && *at == ')');

		if ((is_end || (!depth && *at == ',')) && arguments->count < MOST_ARGUMENTS) {
			arguments->list[arguments->count++] = slice_strip(slice_between(start, at));
			start = at + !is_end;
		}
		if (is_end)
			return at;
		depth += (*at == '(' || *at == '[' || *at == '{') -
			 (depth && (*at == ')' || *at == ']' || *at == '}'));
		if (*at == '<' && at > text && is_name_char(at[-1]) && at[1] != '<')
			at = past_path(at);
		else
			at = *at == '"' ? past_string(at) : at + 1;
	}
}

struct slice strace_path_of(struct slice descriptor)
{
	const char *at = descriptor.text;
	int64_t fd;

	if (!take_int(&at, &fd) || *at != '<' || !slice_ends(descriptor, ">"))
		return slice_of("");

	struct slice path = slice_between(at + 1, descriptor.text + descriptor.len - 1);
	const char *device = memchr(path.text, '<', path.len);

	return device ? slice_between(path.text, device) : path;
}

static int64_t number_in(struct slice argument)
{
	const char *path = memchr(argument.text, '<', argument.len);

	return constants_parse(path ? slice_between(argument.text, path) : argument);
}

/* strace writes a byte that it cannot print in octal, or with -x in hexadecimal. */
static void add_string(struct recording *recording, struct slice name, const char *at)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (at += *at == '"'; *at && *at != '"'; at++) {
		if (at[0] == '\\' && at[1] == 'x' && g_ascii_isxdigit(at[2]) &&
		    g_ascii_isxdigit(at[3])) {
			g_string_append_printf(text, "\\%03o",
					       g_ascii_xdigit_value(at[2]) * 16 +
						       g_ascii_xdigit_value(at[3]));
			at += 3;
		} else if (*at != '\\' || at[1]) {
			g_string_append_c(text, *at);
			if (*at == '\\')
				g_string_append_c(text, *++at);
		}
	}

	g_autofree char *plain = g_strcompress(text->str);

	recording_put_text(recording, name, slice_of(plain));
}

static void add_address(struct recording *recording, struct slice argument)
{
	g_autofree char *text = slice_dup(argument);
	g_autoptr(GMatchInfo) match =
		match_line("_port=htons\\((?<port>\\d+)\\).*?\"(?<address>[\\w.:]+)\"", text);
	g_autofree char *address = match ? match_text(match, "address") : NULL;
	const char *path = strstr(text, "sun_path=\"");

	if (path)
		add_string(recording, slice_of("sun_path"), strchr(path, '"'));
	if (!address)
		return;

	g_autofree char *peer =
		g_strdup_printf(strchr(address, ':') ? "[%s]:%" PRId64 : "%s:%" PRId64, address,
				match_int(match, "port", 0));

	recording_text(recording, "peer", peer);
}

int64_t strace_clone_flags(const char *text)
{
	const char *flags = strstr(text, "flags=");

	flags = flags ? flags + strlen("flags=") : "";
	return constants_parse((struct slice){ flags, strcspn(flags, ",} ") });
}

void strace_add_inputs(struct recording *recording, struct slice call,
		       const struct arguments *arguments)
{
	const char *names = syscall_argument_names(call);
	struct slice name;

	for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
		names = has_word(signatures[i][0], call) ? signatures[i][1] : names;
	if (slice_is(call, "clone")) {
		recording_int(recording, "clone_flags",
			      strace_clone_flags(arguments->list[0].text));
		return;
	}
	for (size_t i = 0; i < arguments->count && next_word(&names, &name); i++)
		if (*name.text == '$' && slice_starts(arguments->list[i], "\""))
			add_string(recording, (struct slice){ name.text + 1, name.len - 1 },
				   arguments->list[i].text);
		else if (*name.text != '$' && *name.text != '-')
			recording_put_int(recording, name, number_in(arguments->list[i]));
	if (slice_is(call, "connect") && arguments->count > 1)
		add_address(recording, arguments->list[1]);
}

void strace_add_outputs(struct recording *recording, struct slice call,
			const struct arguments *arguments)
{
	bool is_pipe = has_word("pipe pipe2", call);
	size_t index = is_pipe ? 0 : 3;
	struct arguments ends;

	if (has_word("accept accept4", call) && arguments->count > 1)
		add_address(recording, arguments->list[1]);
	if ((!is_pipe && !slice_is(call, "socketpair")) || index >= arguments->count ||
	    !slice_starts(arguments->list[index], "["))
		return;
	strace_split(arguments->list[index].text + 1, &ends);
	if (ends.count >= 2)
		recording_ints(recording, is_pipe ? "fildes" : "socket",
			       (int64_t[]){ number_in(ends.list[0]), number_in(ends.list[1]) }, 2);
}
