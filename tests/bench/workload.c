#include "tests/bench/workload.h"

#include <errno.h>
#include <fcntl.h>

#define FIRST_TID 1000
#define THREADS_PER_PROCESS 5
#define EVENTS_PER_FORK 1500
#define PATHS 512
#define FIRST_FD 3
#define DISK_TIME (400 * MICROSECOND)
#define PHASE (300 * MILLISECOND)

#define FUTEX_WAIT_PRIVATE 128
#define FUTEX_WAKE_PRIVATE 129
#define FORK_FLAGS 0x1200011

struct workload {
	struct kernel *kernel;
	int next_tid;
	int64_t next_fork;
};

static int64_t address_of(const struct task *task)
{
	return INT64_C(0x7f0000000000) + task->tid * INT64_C(0x801000);
}

/* The exit is written when the task next acts, which may be after a sleep. */
static void enter(struct kernel *kernel, struct core *core, struct payload entry, int64_t result)
{
	struct task *task = core->current;

	kernel_emit(kernel, core, entry);
	task->result = (struct payload){ entry.class + 1, { result, address_of(task) } };
	task->is_in_call = true;
	task->work = kernel_jitter(kernel, 2 * MICROSECOND);
}

/* Each process has busy and quiet phases, so that lanes vary at every zoom. */
static int64_t nap_of(struct kernel *kernel, const struct core *core)
{
	uint32_t phase = (uint32_t)(core->now / PHASE + 1) * (uint32_t)core->current->pid;

	return kernel_jitter(kernel, core->current->nap << (phase * 2654435761U >> 30));
}

static void call_read(struct kernel *kernel, struct core *core)
{
	int count = 512 << kernel_pick(kernel, 4), luck = kernel_pick(kernel, 100);
	int result = luck < 6 ? -EAGAIN : luck < 30 ? kernel_pick(kernel, count) : count;

	enter(kernel, core, (struct payload){ READ_ENTRY, { core->current->fd, count } }, result);
	if (luck >= 96)
		kernel_use_disk(kernel, core, kernel_jitter(kernel, DISK_TIME));
}

static void call_write(struct kernel *kernel, struct core *core)
{
	const struct task *task = core->current;
	int count = 64 << kernel_pick(kernel, 7);

	enter(kernel, core, (struct payload){ WRITE_ENTRY, { task->fd, address_of(task), count } },
	      kernel_pick(kernel, 200) ? count : -EPIPE);
}

static void call_open_or_close(struct kernel *kernel, struct core *core)
{
	struct task *task = core->current;
	char path[64];

	if (task->fd > FIRST_FD) {
		enter(kernel, core, (struct payload){ CLOSE_ENTRY, { task->fd-- } }, 0);
		return;
	}
	int file = kernel_pick(kernel, 1 + kernel_pick(kernel, PATHS));

	g_snprintf(path, sizeof path, "/srv/data/shard-%02d/segment-%03d.db", file % 16, file);
	enter(kernel, core, (struct payload){ OPENAT_ENTRY, { AT_FDCWD, O_RDWR }, { path } },
	      file % 8 == 7 ? -ENOENT : ++task->fd);
}

static void call_futex_wait(struct kernel *kernel, struct core *core)
{
	int64_t address = address_of(core->current);

	enter(kernel, core,
	      (struct payload){ FUTEX_ENTRY, { address, FUTEX_WAIT_PRIVATE, 0, address + 64 } }, 0);
	kernel_futex_wait(kernel, core, 4 * nap_of(kernel, core));
}

static void call_futex_wake(struct kernel *kernel, struct core *core)
{
	struct task *task = core->current;

	enter(kernel, core,
	      (struct payload){ FUTEX_ENTRY, { address_of(task), FUTEX_WAKE_PRIVATE, 1 } }, 0);
	task->result.numbers[0] = kernel_futex_wake(kernel, core);
}

static void call_fsync(struct kernel *kernel, struct core *core)
{
	enter(kernel, core, (struct payload){ FSYNC_ENTRY, { core->current->fd } }, 0);
	kernel_use_disk(kernel, core, kernel_jitter(kernel, 4 * DISK_TIME));
}

static void call_nanosleep(struct kernel *kernel, struct core *core)
{
	enter(kernel, core, (struct payload){ NANOSLEEP_ENTRY, { address_of(core->current) } }, 0);
	kernel_sleep(kernel, core, nap_of(kernel, core));
}

static void call_any(struct kernel *kernel, struct core *core)
{
	static const struct {
		int percent;
		void (*make)(struct kernel *kernel, struct core *core);
	} calls[] = { { 24, call_read },       { 17, call_write },      { 14, call_open_or_close },
		      { 21, call_futex_wait }, { 19, call_futex_wake }, { 1, call_fsync },
		      { 4, call_nanosleep } };
	int luck = kernel_pick(kernel, 100);
	size_t i = 0;

	while (i + 1 < G_N_ELEMENTS(calls) && luck >= calls[i].percent)
		luck -= calls[i++].percent;
	calls[i].make(kernel, core);
}

static struct task *task_new(struct workload *load, int64_t nap)
{
	struct task *task = g_new0(struct task, 1);

	task->tid = task->pid = load->next_tid++;
	task->burst = 2 * MICROSECOND << kernel_pick(load->kernel, 8);
	task->nap = nap;
	task->fd = FIRST_FD;
	task->calls_left = -1;
	return task;
}

static void call_clone(struct workload *load, struct core *core)
{
	static const char *const programs[] = { "/usr/bin/cat", "/usr/bin/grep", "/usr/bin/gzip",
						"/usr/bin/sed", "/usr/bin/sort" };
	struct kernel *kernel = load->kernel;
	struct task *child = task_new(load, 500 * MICROSECOND);

	child->program = programs[kernel_pick(kernel, G_N_ELEMENTS(programs))];
	child->calls_left = 5 + kernel_pick(kernel, 40);
	child->result = (struct payload){ CLONE_EXIT };
	child->is_in_call = true;
	enter(kernel, core, (struct payload){ CLONE_ENTRY, { FORK_FLAGS } }, child->tid);
	kernel_fork(kernel, core, child);
	load->next_fork += EVENTS_PER_FORK / 2 + kernel_pick(kernel, EVENTS_PER_FORK);
}

static void call_execve(struct kernel *kernel, struct core *core)
{
	struct task *task = core->current;
	const char *program = g_steal_pointer(&task->program);

	enter(kernel, core,
	      (struct payload){
		      EXECVE_ENTRY, { address_of(task), address_of(task) + 32 }, { program } },
	      0);
	kernel_emit(kernel, core, (struct payload){ EXEC, { task->tid, task->tid }, { program } });
	g_strlcpy(task->comm, strrchr(program, '/') + 1, sizeof task->comm);
	task->work = kernel_jitter(kernel, 200 * MICROSECOND);
}

static void act(struct workload *load, struct core *core)
{
	struct kernel *kernel = load->kernel;
	struct task *task = core->current;

	if (task->is_in_call) {
		kernel_emit(kernel, core, task->result);
		task->is_in_call = false;
		task->work = kernel_jitter(kernel, task->burst);
	} else if (task->program) {
		call_execve(kernel, core);
	} else if (task->calls_left == 0) {
		kernel_emit(kernel, core, (struct payload){ EXIT_GROUP_ENTRY });
		kernel_exit(kernel, core);
	} else if (task->calls_left < 0 && kernel->events >= load->next_fork) {
		call_clone(load, core);
	} else {
		task->calls_left -= task->calls_left > 0;
		call_any(kernel, core);
	}
}

void workload_run(struct kernel *kernel, int threads, int64_t events)
{
	static const char *const names[] = { "server", "database", "cache", "logger", "builder" };
	struct workload load = { kernel, FIRST_TID, threads + EVENTS_PER_FORK };

	/* The more threads share a CPU, the longer they sleep, so the load stays about the same. */
	int64_t nap = 200 * MICROSECOND * threads / kernel->core_count;

	for (int i = 0; i < threads; i++) {
		struct task *task = task_new(&load, nap << kernel_pick(kernel, 3));
		size_t process = (size_t)i / THREADS_PER_PROCESS;

		task->pid -= i % THREADS_PER_PROCESS;
		g_snprintf(task->comm, sizeof task->comm, "%s-%d",
			   names[process % G_N_ELEMENTS(names)], i);
		kernel_add_sleeper(kernel, task, kernel_jitter(kernel, 4 * task->nap));
	}
	while (kernel->events < events)
		act(&load, kernel_run(kernel));
}
