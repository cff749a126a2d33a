#include "record/ftrace/probes.h"

#include "base/words.h"

#include <sys/utsname.h>

/* A syscall's function takes the saved registers, which hold its arguments at these offsets. */
static const struct architecture {
	const char *machine, *prefix;
	int offsets[4];
} architectures[] = {
	{ "x86_64", "__x64_sys_", { 112, 104, 96, 56 } },
	{ "aarch64", "__arm64_sys_", { 0, 8, 16, 24 } },
	{ "riscv64", "__riscv_sys_", { 80, 88, 96, 104 } },
};

/* AT_FDCWD */
#define CWD "\\-100:s32"

/* In `fields`, #N stands for the syscall's argument N. Rows of one event come together. */
static const struct probe {
	const char *event, *calls, *fields, *filter;
} probes[] = {
	{ "call_path", "openat openat2 unlinkat mkdirat", "dfd=#0:s32 filename=+0(#1):ustring" },
	{ "call_path", "open creat unlink mkdir truncate chdir",
	  "dfd=" CWD " filename=+0(#0):ustring" },
	{ "call_rename", "renameat renameat2",
	  "olddfd=#0:s32 oldname=+0(#1):ustring newdfd=#2:s32 newname=+0(#3):ustring" },
	{ "call_rename", "rename",
	  "olddfd=" CWD " oldname=+0(#0):ustring newdfd=" CWD " newname=+0(#1):ustring" },
	{ "call_address", "connect", "family=+u0(#1):u16 sockaddr=+u0(#1):u8[24]",
	  "(family == 2 || family == 10)" },
	{ "call_unix_address", "connect", "family=+u0(#1):u16 sun_path=+2(#1):ustring",
	  "family == 1" },
	{ "call_poll", "poll ppoll", "fd=+u0(#0):s32 nfds=#1:u32", "nfds == 1" },
};

static char *expand(const struct architecture *architecture, const char *fields)
{
	GString *text = g_string_new(NULL);

	for (const char *at = fields; *at; at++)
		if (*at == '#')
			g_string_append_printf(text, "+%d($arg1)",
					       architecture->offsets[*++at - '0']);
		else
			g_string_append_c(text, *at);
	return g_string_free(text, FALSE);
}

/* An architecture may lack some of the calls, so one that is accepted is enough. */
static bool define(struct instance *instance, const struct architecture *architecture,
		   const struct probe *probe)
{
	g_autofree char *fields = expand(architecture, probe->fields);
	const char *calls = probe->calls;
	bool is_defined = false;

	for (struct slice call; next_word(&calls, &call);) {
		g_autofree char *line =
			g_strdup_printf("p:%s/%s %s%.*s %s", instance_name(instance), probe->event,
					architecture->prefix, (int)call.len, call.text, fields);

		is_defined |= instance_define(instance, line);
	}
	return is_defined;
}

static const struct architecture *own_architecture(void)
{
	struct utsname system;

	for (size_t i = 0; uname(&system) == 0 && i < G_N_ELEMENTS(architectures); i++)
		if (g_str_equal(system.machine, architectures[i].machine))
			return &architectures[i];
	return NULL;
}

static void add_event(struct instance *instance, GPtrArray *events, const char *name)
{
	g_autofree char *event = g_strconcat(instance_name(instance), ":", name, NULL);

	if (!g_ptr_array_find_with_equal_func(events, event, g_str_equal, NULL))
		g_ptr_array_add(events, g_steal_pointer(&event));
}

bool probes_define(struct instance *instance, GPtrArray *events)
{
	const struct architecture *architecture = own_architecture();
	/* pipe(2) and socketpair(2) return their descriptors in memory, and this tells them. */
	g_autofree char *descriptors = g_strdup_printf(
		"p:%s/call_descriptor fd_install fd=$arg1:s32", instance_name(instance));
	bool has_paths = false;

	for (size_t i = 0; architecture && i < G_N_ELEMENTS(probes); i++)
		if (define(instance, architecture, &probes[i])) {
			add_event(instance, events, probes[i].event);
			has_paths |= i == 0;
		}
	if (instance_define(instance, descriptors))
		add_event(instance, events, "call_descriptor");
	return has_paths;
}

const char *probes_filter(const char *event)
{
	for (size_t i = 0; i < G_N_ELEMENTS(probes); i++)
		if (g_str_equal(strchr(event, ':') + 1, probes[i].event))
			return probes[i].filter;
	return NULL;
}
