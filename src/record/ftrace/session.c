#include "record/ftrace/session.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "record/folder.h"
#include "record/ftrace/dat_writer.h"
#include "record/ftrace/probes.h"
#include "record/ftrace/proc.h"
#include "record/ftrace/selection.h"
#include "record/ftrace/state_dump.h"
#include "record/held_signals.h"
#include "record/kallsyms.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* All buffers together take at most a sixteenth of the available memory, and at most this. */
#define MOST_MEMORY (INT64_C(1) << 30)
#define LEAST_BUFFER (256 << 10)
#define DUMP_PATIENCE (5 * SECOND)
#define DUMP_POLL_US 5000
/* What a trace.dat needs besides its events, most of it for the kernel's symbols. */
#define HEADER_ROOM (8 << 20)

/* The recorder causes these events itself. An interrupt that hits it is still recorded. */
#define OWN_EVENTS "raw_syscalls: exceptions: mmap_lock: ttop_"

struct ftrace {
	const struct request *request;
	struct instance *instance;
	struct selection selection;
	struct pages *pages;
	int dump;
	int64_t buffer, date, started;
	char *kallsyms;
	char old_name[16];
};

static bool set_buffer(struct ftrace *ftrace, GError **error)
{
	g_autofree char *memory = proc_read("/proc/meminfo");
	int64_t available = g_ascii_strtoll(proc_value(memory, "MemAvailable:"), NULL, 10) << 10;
	int64_t share = MIN(available / 16, MOST_MEMORY) / sysconf(_SC_NPROCESSORS_CONF);

	ftrace->buffer = MAX(MIN(ftrace->selection.buffer, share), LEAST_BUFFER);

	g_autofree char *kib = g_strdup_printf("%" PRId64, ftrace->buffer >> 10);

	return instance_set(ftrace->instance, "buffer_size_kb", kib, error);
}

static bool enable(struct ftrace *ftrace, const char *event)
{
	const char *condition = probes_filter(event);
	g_autofree char *filter = g_strconcat("COMM != \"" RECORDER_COMM "\"",
					      condition ? " && " : NULL, condition, NULL);

	if (starts_with_word(event, OWN_EVENTS))
		instance_set_event(ftrace->instance, event, "filter", filter);
	return instance_set_event(ftrace->instance, event, "enable", "1");
}

/* A thread that is preempted is not waiting. A watch takes only the waits that nothing can end. */
static const char *stack_trigger(const struct ftrace *ftrace, const char *event)
{
	if (!g_str_equal(event, "sched:sched_switch"))
		return "stacktrace";
	return ftrace->request->is_watch ? "stacktrace if prev_state & 2"
					 : "stacktrace if prev_state & 15";
}

static bool enable_all(struct ftrace *ftrace, GError **error)
{
	struct selection *selection = &ftrace->selection;

	if (selection->has_syscalls && !probes_define(ftrace->instance, selection->events))
		g_ptr_array_add(selection->missing, g_strdup("kprobes for paths and addresses"));
	for (guint i = 0; i < selection->events->len;)
		if (enable(ftrace, selection->events->pdata[i]))
			i++;
		else
			g_ptr_array_add(selection->missing,
					g_ptr_array_steal_index(selection->events, i));
	for (guint i = 0; i < selection->with_stacks->len; i++) {
		const char *event = selection->with_stacks->pdata[i];

		if (!instance_set_event(ftrace->instance, event, "trigger",
					stack_trigger(ftrace, event)))
			g_ptr_array_add(selection->missing, g_strconcat("stacks at ", event, NULL));
	}
	complain_of_missing("ftrace on this kernel", selection->missing);
	return selection->events->len ||
	       fail(error, ERROR_FAILED, "the kernel has none of the profile's events");
}

static G_NORETURN void run_dump(const struct ftrace *ftrace, int64_t since)
{
	struct dump_writer writer = { ftrace->dump, pages_shape(ftrace->pages) };

	/* If it hangs, it must not keep the instance's files open. */
	for (int fd = STDERR_FILENO + 1; fd < ftrace->dump; fd++)
		close(fd);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	state_dump(&writer, since);
	_exit(0);
}

static bool take_dump(struct ftrace *ftrace, int64_t since, GError **error)
{
	int64_t deadline = monotonic_now() + DUMP_PATIENCE;

	if (ftruncate(ftrace->dump, 0) != 0 || lseek(ftrace->dump, 0, SEEK_SET) != 0)
		return fail_errno(error, ftrace->request->folder);

	pid_t child = fork();

	if (child == 0)
		run_dump(ftrace, since);
	while (child > 0 && waitpid(child, NULL, WNOHANG) == 0) {
		if (monotonic_now() > deadline) {
			complain("/proc is slow to read, so some files and functions will have no "
				 "names");
			kill(child, SIGKILL);
			break;
		}
		ftrace_drain(ftrace, NULL);
		g_usleep(DUMP_POLL_US);
	}
	return child > 0 || fail_errno(error, "fork");
}

/* The dump's file is opened last, so that run_dump() can tell the others by their numbers. */
static bool open_files(struct ftrace *ftrace, GError **error)
{
	const char *folder = ftrace->request->folder;

	ftrace->pages = pages_open(ftrace->instance, folder, error);
	ftrace->dump = ftrace->pages ? folder_open_temporary(folder, error) : -1;
	return ftrace->dump >= 0;
}

static bool start(struct ftrace *ftrace, const struct profile *profile, GError **error)
{
	const struct request *request = ftrace->request;
	g_autofree char *available = instance_read_top(ftrace->instance, "available_events");

	selection_init(&ftrace->selection, profile, available);
	/* Only a buffer that overwrites marks the page after a loss. */
	if (!instance_set(ftrace->instance, "trace_clock", "mono", error) ||
	    !instance_set(ftrace->instance, "options/overwrite", "1", error) ||
	    !set_buffer(ftrace, error) || (!request->is_dry && !open_files(ftrace, error)) ||
	    !enable_all(ftrace, error) || !instance_set(ftrace->instance, "tracing_on", "1", error))
		return false;
	ftrace->started = monotonic_now();
	ftrace->date = g_get_real_time() * MICROSECOND - ftrace->started;
	return request->is_dry || request->is_snapshot || take_dump(ftrace, NONE, error);
}

struct ftrace *ftrace_start(const struct request *request, const struct profile *profile,
			    GError **error)
{
	struct ftrace *ftrace = g_new(struct ftrace, 1);

	*ftrace = (struct ftrace){ request, instance_open(request->is_dry, error), .dump = -1 };
	prctl(PR_GET_NAME, ftrace->old_name);
	prctl(PR_SET_NAME, RECORDER_COMM);
	if (ftrace->instance && start(ftrace, profile, error))
		return ftrace;
	ftrace_close(ftrace);
	return NULL;
}

void ftrace_close(struct ftrace *ftrace)
{
	if (!ftrace)
		return;
	if (ftrace->dump >= 0)
		close(ftrace->dump);
	pages_close(ftrace->pages);
	instance_close(ftrace->instance);
	selection_clear(&ftrace->selection);
	prctl(PR_SET_NAME, ftrace->old_name);
	g_free(ftrace->kallsyms);
	g_free(ftrace);
}

/* What is still in the kernel's buffers must fit too, when the recording ends. */
bool ftrace_drain(struct ftrace *ftrace, GError **error)
{
	const struct request *request = ftrace->request;

	if (request->is_snapshot)
		return true;
	if (pages_size(ftrace->pages) >= request->max_size)
		return fail(error, ERROR_LIMIT, "the trace has reached --max-size, %s",
			    format_bytes(request->max_size).text);
	if (folder_room(request->folder) <
	    HEADER_ROOM + ftrace->buffer * pages_cpu_count(ftrace->pages))
		return fail(error, ERROR_LIMIT, "the disk of %s is nearly full", request->folder);
	return pages_drain(ftrace->pages, ftrace->buffer, error);
}

static bool write_file(struct ftrace *ftrace, const char *folder, int64_t until, GError **error)
{
	g_autofree char *path = g_build_filename(folder, "trace.dat", NULL);
	g_autoptr(GError) cause = NULL;

	if (!ftrace->kallsyms && !(ftrace->kallsyms = kallsyms_read(&cause)))
		complain("kernel stacks will have no names: %s", cause->message);
	if (g_mkdir_with_parents(folder, 0700) != 0)
		return fail_errno(error, folder);
	return dat_write(path,
			 &(struct dat_contents){ ftrace->instance, ftrace->selection.events,
						 ftrace->pages, until, ftrace->dump, ftrace->date,
						 ftrace->kallsyms },
			 error);
}

static bool check_room(const struct ftrace *ftrace, GError **error)
{
	int64_t needed = HEADER_ROOM + 2 * ftrace->buffer * pages_cpu_count(ftrace->pages);

	return folder_room(ftrace->request->folder) >= needed ||
	       fail(error, ERROR_LIMIT, "the disk of %s is too full for a snapshot",
		    ftrace->request->folder);
}

bool ftrace_save(struct ftrace *ftrace, const char *folder, GError **error)
{
	bool is_snapshot = ftrace->request->is_snapshot;

	if (is_snapshot && !(check_room(ftrace, error) && take_dump(ftrace, NONE, error)))
		return false;
	instance_set(ftrace->instance, "tracing_on", "0", NULL);

	/* What did reach the disk is worth saving even if the rest cannot. */
	bool good = pages_flush(ftrace->pages, FOREVER, error);
	int64_t lost = is_snapshot ? 0 : pages_count_lost(ftrace->pages);

	if (is_snapshot)
		instance_set(ftrace->instance, "tracing_on", "1", NULL);
	if (lost)
		complain("%s events were lost; try a profile with fewer events or a larger buffer, "
			 "or a faster disk",
			 format_count(lost).text);
	return write_file(ftrace, folder, FOREVER, error) && good;
}

bool ftrace_save_window(struct ftrace *ftrace, const char *folder, int64_t window, GError **error)
{
	int64_t from = MAX(monotonic_now() - window, ftrace->started);

	/* The events are taken first, since the dump's own would push out the oldest. */
	if (!check_room(ftrace, error) || !pages_flush(ftrace->pages, monotonic_now(), error))
		return false;
	pages_keep_latest(ftrace->pages, from, ftrace->buffer);
	if (!take_dump(ftrace, MAX(from, pages_first_time(ftrace->pages)), error))
		return false;

	int64_t until = monotonic_now();

	/* The clock may have been set since the start, days ago. */
	ftrace->date = g_get_real_time() * MICROSECOND - until;
	return pages_flush(ftrace->pages, until, error) && write_file(ftrace, folder, until, error);
}
