#include "record/ftrace/instance.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_LIBTRACEFS
#include <tracefs.h>
#endif

#define OWN_NAME "ttop_\\d+_\\d+"
#define MOST_INSTANCES 100

struct instance {
	bool is_dry;
	char *root, *name, *path;
	struct tracefs_instance *own, *top;
	int lock, free_buffer;
};

#ifdef HAVE_LIBTRACEFS

static char *find_tracefs(GError **error)
{
	const char *root = g_getenv("TTOP_TRACEFS");

	tracefs_set_loglevel(TEP_LOG_NONE);
	if (!root && !(root = tracefs_tracing_dir()))
		fail(error, ERROR_FAILED, "tracefs cannot be mounted%s",
		     geteuid() == 0
			     ? "; the kernel needs CONFIG_FTRACE, and a container --privileged"
			     : " without root; run this with sudo");
	return g_strdup(root);
}

#else

#define tracefs_instance_alloc(root, name) NULL
#define tracefs_instance_free(handle) (void)(handle)
#define tracefs_instance_file_write(handle, file, text) ((void)(handle), -1)
#define tracefs_instance_file_append(handle, file, text) ((void)(handle), -1)
#define tracefs_instance_file_read(handle, file, size) ((void)(handle), (void)(file), NULL)
#define tracefs_instance_file_open(handle, file, mode) ((void)(handle), (void)(file), -1)

static char *find_tracefs(GError **error)
{
	fail(error, ERROR_FAILED, "this ttop was built without libtracefs");
	return NULL;
}

#endif

static bool explain_refusal(const char *path, GError **error)
{
	int code = errno;
	g_autofree char *lockdown = NULL;
	const char *advice = "";

	if (g_file_get_contents("/sys/kernel/security/lockdown", &lockdown, NULL, NULL) &&
	    strstr(lockdown, "[confidentiality]"))
		advice = "; the kernel is locked down, and traces only if booted with "
			 "lockdown=integrity";
	else if (geteuid() != 0 && (code == EACCES || code == EPERM))
		advice = "; tracing the kernel needs root, so run this with sudo";
	return fail(error, ERROR_FAILED, "%s: %s%s", path, g_strerror(code), advice);
}

/* A descriptor that holds a folder's lock, or -1. */
static int lock_folder(const char *path, int how)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || flock(fd, how) == 0)
		return fd;
	close(fd);
	return -1;
}

/*
 * A histogram with a variable keeps its instance busy, and stays while another uses the variable.
 * Opening a trigger file to truncate it takes the triggers away.
 */
static void remove_instance(const char *path)
{
	static const char *const with_histograms[] = { "sched_switch", "sched_waking" };

	for (size_t i = 0; rmdir(path) != 0 && i < G_N_ELEMENTS(with_histograms); i++) {
		g_autofree char *file =
			g_strdup_printf("%s/events/sched/%s/trigger", path, with_histograms[i]);
		int fd = open(file, O_WRONLY | O_TRUNC | O_CLOEXEC);

		if (fd >= 0)
			close(fd);
	}
}

static void sweep_instances(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		int lock = g_regex_match_simple("^" OWN_NAME "$", name, G_REGEX_RAW, 0)
				   ? lock_folder(path, LOCK_EX | LOCK_NB)
				   : -1;

		if (lock >= 0) {
			close(lock);
			remove_instance(path);
		}
	}
}

/* Dynamic events are the whole machine's, so they outlive the instance that names them. */
static void sweep_dynamic_events(const struct instance *instance)
{
	g_autofree char *defined = instance_read_top(instance, "dynamic_events");
	g_autoptr(GRegex) own = g_regex_new("^\\w+:((?:synthetic/)?(" OWN_NAME ")[/_]\\w+)",
					    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(own, defined, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *event = g_match_info_fetch(match, 1);
		g_autofree char *owner = g_match_info_fetch(match, 2);
		g_autofree char *path = g_build_filename(instance->root, "instances", owner, NULL);
		g_autofree char *removal = g_strdup_printf("-:%s\n", event);

		if (!g_file_test(path, G_FILE_TEST_EXISTS))
			(void)tracefs_instance_file_append(instance->top, "dynamic_events",
							   removal);
	}
}

static void print_command(const char *format, const char *path)
{
	g_autofree char *quoted = g_shell_quote(path);

	printf("%s%s\n", format, quoted);
}

static bool make_folder(struct instance *instance, const char *parent, GError **error)
{
	for (int number = 1; number <= MOST_INSTANCES; number++) {
		g_free(instance->name);
		g_free(instance->path);
		instance->name = g_strdup_printf("ttop_%d_%d", getpid(), number);
		instance->path = g_build_filename(parent, instance->name, NULL);
		if (instance->is_dry) {
			print_command("mkdir ", instance->path);
			return true;
		}
		if (mkdir(instance->path, 0700) == 0) {
			instance->lock = lock_folder(instance->path, LOCK_EX);
			instance->own = tracefs_instance_alloc(instance->root, instance->name);
			return true;
		}
		if (errno != EEXIST)
			break;
	}
	return explain_refusal(parent, error);
}

/* The lock on the parent keeps another ttop from sweeping an instance that is not locked yet. */
static bool create(struct instance *instance, GError **error)
{
	g_autofree char *parent = g_build_filename(instance->root, "instances", NULL);
	int lock = lock_folder(parent, LOCK_EX);

	if (lock < 0)
		return explain_refusal(parent, error);
	instance->top = tracefs_instance_alloc(instance->root, NULL);
	if (!instance->is_dry) {
		sweep_instances(parent);
		sweep_dynamic_events(instance);
	}

	bool good = make_folder(instance, parent, error);

	close(lock);
	return good;
}

/* When this file is closed, even by kill -9, the kernel stops tracing and frees the buffers. */
static void tie_to_process(struct instance *instance)
{
	instance_set(instance, "options/disable_on_free", "1", NULL);
	if (!instance->is_dry)
		instance->free_buffer = tracefs_instance_file_open(instance->own, "free_buffer",
								   O_WRONLY | O_CLOEXEC);
}

struct instance *instance_open(bool is_dry, GError **error)
{
	struct instance *instance = g_new(struct instance, 1);

	*instance = (struct instance){ is_dry, find_tracefs(error), .lock = -1, .free_buffer = -1 };
	if (instance->root && create(instance, error) &&
	    instance_set(instance, "tracing_on", "0", error)) {
		tie_to_process(instance);
		return instance;
	}
	instance_close(instance);
	return NULL;
}

void instance_close(struct instance *instance)
{
	if (!instance)
		return;
	if (instance->free_buffer >= 0)
		close(instance->free_buffer);
	if (instance->is_dry && instance->path)
		print_command("rmdir ", instance->path);
	if (instance->lock >= 0) {
		g_assert(instance->path);
		close(instance->lock);
		remove_instance(instance->path);
		sweep_dynamic_events(instance);
	}
	tracefs_instance_free(instance->own);
	tracefs_instance_free(instance->top);
	g_free(instance->root);
	g_free(instance->name);
	g_free(instance->path);
	g_free(instance);
}

const char *instance_name(const struct instance *instance)
{
	return instance->name;
}

static bool print_write(const char *text, const char *redirection, const char *folder,
			const char *file)
{
	g_autofree char *quoted = g_shell_quote(text);
	g_autofree char *command = g_strdup_printf("echo %s %s", quoted, redirection);
	g_autofree char *path = g_build_filename(folder, file, NULL);

	print_command(command, path);
	return true;
}

bool instance_set(struct instance *instance, const char *file, const char *value, GError **error)
{
	g_autofree char *path = g_build_filename(instance->path, file, NULL);

	if (instance->is_dry)
		return print_write(value, ">", instance->path, file);
	/* The library takes no instance to mean the top of tracefs, which is not ours to change. */
	return (instance->own && tracefs_instance_file_write(instance->own, file, value) >= 0) ||
	       explain_refusal(path, error);
}

static bool append(struct tracefs_instance *handle, const char *file G_GNUC_UNUSED,
		   const char *line)
{
	g_autofree char *text = g_strconcat(line, "\n", NULL);

	return handle && tracefs_instance_file_append(handle, file, text) >= 0;
}

char *event_file(const char *event, const char *file)
{
	return g_strdelimit(g_strconcat("events/", event, "/", file, NULL), ":", '/');
}

bool instance_set_event(struct instance *instance, const char *event, const char *file,
			const char *line)
{
	g_autofree char *path = event_file(event, file);

	return instance->is_dry ? print_write(line, ">>", instance->path, path)
				: append(instance->own, path, line);
}

bool instance_define(struct instance *instance, const char *definition)
{
	return instance->is_dry ? print_write(definition, ">>", instance->root, "dynamic_events")
				: append(instance->top, "dynamic_events", definition);
}

static char *read_file(struct tracefs_instance *handle, const char *file)
{
	char *text = handle ? tracefs_instance_file_read(handle, file, NULL) : NULL;
	char *copy = g_strdup(text ? text : "");

	free(text);
	return copy;
}

char *instance_read(const struct instance *instance, const char *file)
{
	return read_file(instance->own, file);
}

char *instance_read_top(const struct instance *instance, const char *file)
{
	return read_file(instance->top, file);
}

int instance_open_file(const struct instance *instance, const char *file)
{
	return instance->own ? tracefs_instance_file_open(instance->own, file,
							  O_RDONLY | O_NONBLOCK | O_CLOEXEC)
			     : -1;
}
