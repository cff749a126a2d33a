#include "dialect/constants.h"

/*
 * In each list, "NAME=VALUE" is a flag or a command in hexadecimal. The bits of `choice` hold one
 * command, and the other bits are flags.
 */
static const struct set {
	const char *kind, *prefix;
	uint32_t choice;
	const char *names;
} sets[] = {
	{ "open", "O_", 3,
	  "RDONLY=0 WRONLY=1 RDWR=2 CREAT=40 EXCL=80 NOCTTY=100 TRUNC=200 APPEND=400 NONBLOCK=800 "
	  "SYNC=101000 DSYNC=1000 NOATIME=40000 CLOEXEC=80000 PATH=200000" },
	{ "fd_flags", "O_", 0, "NONBLOCK=800 CLOEXEC=80000" },
	{ "prot", "PROT_", 0, "NONE=0 READ=1 WRITE=2 EXEC=4" },
	{ "map", "MAP_", 3,
	  "SHARED=1 PRIVATE=2 SHARED_VALIDATE=3 FIXED=10 ANONYMOUS=20 GROWSDOWN=100 DENYWRITE=800 "
	  "LOCKED=2000 NORESERVE=4000 POPULATE=8000 STACK=20000 HUGETLB=40000" },
	{ "futex", "FUTEX_", 0x7f,
	  "WAIT=0 WAKE=1 REQUEUE=3 CMP_REQUEUE=4 WAKE_OP=5 LOCK_PI=6 UNLOCK_PI=7 TRYLOCK_PI=8 "
	  "WAIT_BITSET=9 WAKE_BITSET=a WAIT_REQUEUE_PI=b CMP_REQUEUE_PI=c LOCK_PI2=d "
	  "PRIVATE_FLAG=80 CLOCK_REALTIME=100" },
	{ "family", "AF_", UINT32_MAX,
	  "UNSPEC=0 UNIX=1 INET=2 INET6=a NETLINK=10 PACKET=11 VSOCK=28" },
	{ "socket", "SOCK_", 0xf, "STREAM=1 DGRAM=2 RAW=3 SEQPACKET=5 NONBLOCK=800 CLOEXEC=80000" },
	{ "accept", "SOCK_", 0, "NONBLOCK=800 CLOEXEC=80000" },
	{ "message", "MSG_", 0,
	  "OOB=1 PEEK=2 TRUNC=20 DONTWAIT=40 WAITALL=100 NOSIGNAL=4000 MORE=8000 "
	  "CMSG_CLOEXEC=40000000" },
	{ "shutdown", "SHUT_", UINT32_MAX, "RD=0 WR=1 RDWR=2" },
	{ "whence", "SEEK_", UINT32_MAX, "SET=0 CUR=1 END=2 DATA=3 HOLE=4" },
	{ "fcntl", "F_", UINT32_MAX,
	  "DUPFD=0 GETFD=1 SETFD=2 GETFL=3 SETFL=4 GETLK=5 SETLK=6 SETLKW=7 SETOWN=8 OFD_GETLK=24 "
	  "OFD_SETLK=25 OFD_SETLKW=26 DUPFD_CLOEXEC=406 SETPIPE_SZ=407 GETPIPE_SZ=408" },
	{ "flock", "LOCK_", 0, "SH=1 EX=2 NB=4 UN=8" },
	{ "access", "", 0, "F_OK=0 R_OK=4 W_OK=2 X_OK=1" },
	{ "at", "AT_", 0,
	  "SYMLINK_NOFOLLOW=100 REMOVEDIR=200 SYMLINK_FOLLOW=400 NO_AUTOMOUNT=800 "
	  "EMPTY_PATH=1000" },
	{ "clone", "", 0xff,
	  "SIGCHLD=11 CLONE_VM=100 CLONE_FS=200 CLONE_FILES=400 CLONE_SIGHAND=800 CLONE_PIDFD=1000 "
	  "CLONE_VFORK=4000 CLONE_PARENT=8000 CLONE_THREAD=10000 CLONE_NEWNS=20000 "
	  "CLONE_SYSVSEM=40000 CLONE_SETTLS=80000 CLONE_PARENT_SETTID=100000 "
	  "CLONE_CHILD_CLEARTID=200000 CLONE_CHILD_SETTID=1000000 CLONE_NEWUSER=10000000 "
	  "CLONE_NEWPID=20000000 CLONE_NEWNET=40000000" },
	{ "wait", "W", 0, "NOHANG=1 UNTRACED=2 EXITED=4 CONTINUED=8" },
	{ "how", "SIG_", UINT32_MAX, "BLOCK=0 UNBLOCK=1 SETMASK=2" },
	{ "clock", "CLOCK_", UINT32_MAX,
	  "REALTIME=0 MONOTONIC=1 PROCESS_CPUTIME_ID=2 THREAD_CPUTIME_ID=3 MONOTONIC_RAW=4 "
	  "REALTIME_COARSE=5 MONOTONIC_COARSE=6 BOOTTIME=7" },
	{ "timer", "TIMER_", 0, "ABSTIME=1" },
	{ "epoll", "EPOLL_CTL_", UINT32_MAX, "ADD=1 DEL=2 MOD=3" },
	{ "advice", "MADV_", UINT32_MAX,
	  "NORMAL=0 RANDOM=1 SEQUENTIAL=2 WILLNEED=3 DONTNEED=4 FREE=8 HUGEPAGE=e NOHUGEPAGE=f" },
};

/* These flags of open are the only ones that x86 and arm number differently. */
static const char x86_open_flags[] = "DIRECT=4000 LARGEFILE=8000 DIRECTORY=10000 NOFOLLOW=20000";
static const char arm_open_flags[] = "DIRECTORY=4000 NOFOLLOW=8000 DIRECT=10000 LARGEFILE=20000";

/* Returns the bits that are left without a name. */
static uint32_t append_names(GString *out, const struct set *set, const char *names, uint32_t whole,
			     uint32_t left)
{
	for (struct slice word; next_word(&names, &word);) {
		size_t len = strcspn(word.text, "=");
		uint32_t bits = (uint32_t)g_ascii_strtoull(word.text + len + 1, NULL, 16);
		bool is_command = set->choice && !(bits & ~set->choice);

		if (is_command ? (whole & set->choice) != bits
		    : bits     ? (left & bits) != bits
			       : whole != 0)
			continue;
		g_string_append_printf(out, "%s%s%.*s", out->len ? "|" : "", set->prefix, (int)len,
				       word.text);
		left &= ~bits;
	}
	return left;
}

bool constants_append(GString *out, struct slice kind, int64_t value,
		      enum architecture architecture)
{
	const struct set *set = sets;

	while (set < sets + G_N_ELEMENTS(sets) && !has_word(set->kind, kind))
		set++;
	if (set == sets + G_N_ELEMENTS(sets))
		return false;

	g_autoptr(GString) text = g_string_new(NULL);
	uint32_t whole = (uint32_t)value, left = append_names(text, set, set->names, whole, whole);
	bool is_arm = architecture == ARCH_ARM || architecture == ARCH_ARM64;

	if (set == sets && (is_arm || architecture == ARCH_X86_64 || architecture == ARCH_I386))
		left = append_names(text, set, is_arm ? arm_open_flags : x86_open_flags, whole,
				    left);
	if (left || !text->len)
		g_string_append_printf(text,
				       text->len                   ? "|%#x"
				       : set->choice == UINT32_MAX ? "%u"
								   : "%#x",
				       left);
	g_string_append(out, text->str);
	return true;
}

static int64_t value_in(const char *names, const char *prefix, struct slice name)
{
	size_t start = strlen(prefix);

	for (struct slice word; slice_starts(name, prefix) && next_word(&names, &word);)
		if (word.len > name.len - start && word.text[name.len - start] == '=' &&
		    memcmp(word.text, name.text + start, name.len - start) == 0)
			return g_ascii_strtoll(word.text + name.len - start + 1, NULL, 16);
	return 0;
}

static int64_t value_of(struct slice name)
{
	int64_t value = value_in(x86_open_flags, "O_", name);

	if (g_ascii_isdigit(*name.text) || *name.text == '-')
		return g_ascii_strtoll(name.text, NULL, 0);
	if (slice_is(name, "AT_FDCWD"))
		return -100;
	/* strace joins this flag to the command's name. */
	if (slice_starts(name, "FUTEX_") && slice_ends(name, "_PRIVATE"))
		return value_of((struct slice){ name.text, name.len - strlen("_PRIVATE") }) |
		       value_of(slice_of("FUTEX_PRIVATE_FLAG"));
	for (size_t i = 0; !value && i < G_N_ELEMENTS(sets); i++)
		value = value_in(sets[i].names, sets[i].prefix, name);
	return value;
}

int64_t constants_parse(struct slice text)
{
	int64_t value = 0;

	for (const char *at = text.text, *end = at + text.len, *bar; at < end; at = bar + 1) {
		bar = memchr(at, '|', (size_t)(end - at));
		bar = bar ? bar : end;
		value |= value_of(slice_between(at, bar));
	}
	return value;
}
