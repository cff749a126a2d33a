/*
 * The CPU that is furthest behind takes the next step. A step is several events, so the clocks
 * differ a little, and a CPU catches up with a task's `changed_at` before it touches the task.
 */
#include "tests/bench/kernel.h"

#include <errno.h>

#define TICK (4 * MILLISECOND)
#define EVENT_GAP 600
#define IDLE_EXIT (5 * MICROSECOND)

#define TIMER_VECTOR 236
#define DISK_IRQ 27
#define DISK_DEVICE (254 << 20)
#define DISK_SECTORS 8
#define BLOCK_SOFTIRQ 4
#define RCU_SOFTIRQ 9
#define DUMPED_WAITING 5
#define KERNEL_TEXT INT64_C(-0x7ef00000)
#define KERNEL_HEAP INT64_C(-0x777f00000000)

struct kernel *kernel_new(const char *folder, int core_count, uint32_t seed)
{
	struct kernel *kernel = g_new0(struct kernel, 1);

	kernel->recorder = recorder_new(folder, (struct recorder_options){ .host = "generated" });
	kernel->random = g_rand_new_with_seed(seed);
	kernel->core_count = core_count;
	kernel->cores = g_new0(struct core, (size_t)core_count);
	events_declare(kernel->recorder);
	for (int id = 0; id < core_count; id++) {
		struct core *core = &kernel->cores[id];

		core->id = id;
		core->alarms = g_sequence_new(NULL);
		g_snprintf(core->idle.comm, sizeof core->idle.comm, "swapper/%d", id);
		recorder_begin(kernel->recorder, id, 0);
	}
	return kernel;
}

static void free_task(void *task, void *unused G_GNUC_UNUSED)
{
	g_free(task);
}

void kernel_finish(struct kernel *kernel)
{
	for (struct core *core = kernel->cores; core < kernel->cores + kernel->core_count; core++) {
		g_free(core->current);
		g_queue_clear_full(&core->ready, g_free);
		g_sequence_foreach(core->alarms, free_task, NULL);
		g_sequence_free(core->alarms);
	}
	recorder_finish(kernel->recorder);
	g_rand_free(kernel->random);
	g_free(kernel->cores);
	g_free(kernel);
}

int kernel_pick(struct kernel *kernel, int limit)
{
	return (int)((uint64_t)g_rand_int(kernel->random) * (uint64_t)limit >> 32);
}

int64_t kernel_jitter(struct kernel *kernel, int64_t typical)
{
	int64_t time = typical * (1024 + kernel_pick(kernel, 4096)) / 4096;

	while (kernel_pick(kernel, 16) == 0 && time < 100 * typical)
		time *= 4;
	return time + 1;
}

void kernel_emit(struct kernel *kernel, struct core *core, struct payload payload)
{
	core->now += kernel_jitter(kernel, EVENT_GAP);
	events_write(kernel->recorder, core->id, core->now, &payload);
	kernel->events++;
}

static void catch_up(struct core *core, const struct task *task)
{
	core->now = MAX(core->now, task->changed_at);
}

static void switch_tasks(struct kernel *kernel, struct core *core, enum leaving state)
{
	struct task *old = core->current ? core->current : &core->idle;

	core->current = g_queue_pop_head(&core->ready);
	const struct task *next = core->current ? core->current : &core->idle;

	catch_up(core, next);
	kernel_emit(kernel, core,
		    (struct payload){
			    SWITCH,
			    { old->tid, TASK_PRIO, old->tid ? state : 0, next->tid, TASK_PRIO },
			    { old->comm, next->comm } });
	old->changed_at = core->next_step = core->now;
	if (!old->tid)
		core->next_tick = (core->now / TICK + 1) * TICK;
	else if (state == LEAVE_PREEMPTED)
		g_queue_push_tail(&core->ready, old);
}

static guint load_of(const struct core *core)
{
	return core->ready.length + (core->current != NULL);
}

/* Queues a task on its own CPU, or on a random one if that has less to do. */
static void enqueue(struct kernel *kernel, struct core *core, struct task *task,
		    enum class_id class)
{
	struct core *other = &kernel->cores[kernel_pick(kernel, kernel->core_count)];
	struct core *target = load_of(other) < load_of(task->core) ? other : task->core;

	kernel_emit(
		kernel, core,
		(struct payload){ class, { task->tid, TASK_PRIO, target->id }, { task->comm } });
	task->core = target;
	task->changed_at = core->now;
	g_queue_push_tail(&target->ready, task);
	if (!target->current)
		target->next_step =
			MIN(target->next_step, core->now + kernel_jitter(kernel, IDLE_EXIT));
}

static void wake(struct kernel *kernel, struct core *core, struct task *task)
{
	g_sequence_remove(g_steal_pointer(&task->alarm));
	if (g_steal_pointer(&task->futex_link.data))
		g_queue_unlink(&kernel->futex_waiters, &task->futex_link);
	catch_up(core, task);
	kernel_emit(kernel, core,
		    (struct payload){
			    WAKING, { task->tid, TASK_PRIO, task->core->id }, { task->comm } });
	enqueue(kernel, core, task, WAKEUP);
}

static int compare_alarms(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	const struct task *one = a, *other = b;

	return one->due != other->due ? compare_ints(one->due, other->due)
				      : compare_ints(one->tid, other->tid);
}

static void set_alarm(struct task *task, int64_t due, int64_t sector)
{
	task->due = due;
	task->sector = sector;
	task->alarm = g_sequence_insert_sorted(task->core->alarms, task, compare_alarms, NULL);
}

static struct task *first_alarm(const struct core *core)
{
	GSequenceIter *first = g_sequence_get_begin_iter(core->alarms);

	return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

static void timer_interrupt(struct kernel *kernel, struct core *core, struct task *task)
{
	int64_t timer = KERNEL_HEAP + task->tid * INT64_C(0x4000);

	if (task->futex_link.data)
		task->result.numbers[0] = -ETIMEDOUT;
	kernel_emit(kernel, core, (struct payload){ TIMER_VECTOR_ENTRY, { TIMER_VECTOR } });
	kernel_emit(kernel, core,
		    (struct payload){ HRTIMER_ENTRY, { timer, core->now, KERNEL_TEXT } });
	wake(kernel, core, task);
	kernel_emit(kernel, core, (struct payload){ HRTIMER_EXIT, { timer } });
	kernel_emit(kernel, core, (struct payload){ TIMER_VECTOR_EXIT, { TIMER_VECTOR } });
}

static void disk_interrupt(struct kernel *kernel, struct core *core, struct task *task)
{
	kernel_emit(kernel, core,
		    (struct payload){ HANDLER_ENTRY, { DISK_IRQ }, { "virtio1-req.0" } });
	kernel_emit(kernel, core, (struct payload){ SOFTIRQ_RAISE, { BLOCK_SOFTIRQ } });
	kernel_emit(kernel, core, (struct payload){ HANDLER_EXIT, { DISK_IRQ, 1 } });
	kernel_emit(kernel, core, (struct payload){ SOFTIRQ_ENTRY, { BLOCK_SOFTIRQ } });
	kernel_emit(
		kernel, core,
		(struct payload){ BLOCK_COMPLETE, { DISK_DEVICE, task->sector, DISK_SECTORS } });
	wake(kernel, core, task);
	kernel_emit(kernel, core, (struct payload){ SOFTIRQ_EXIT, { BLOCK_SOFTIRQ } });
}

static void tick(struct kernel *kernel, struct core *core)
{
	kernel_emit(kernel, core, (struct payload){ TIMER_VECTOR_ENTRY, { TIMER_VECTOR } });
	kernel_emit(kernel, core, (struct payload){ SOFTIRQ_RAISE, { RCU_SOFTIRQ } });
	kernel_emit(kernel, core, (struct payload){ TIMER_VECTOR_EXIT, { TIMER_VECTOR } });
	kernel_emit(kernel, core, (struct payload){ SOFTIRQ_ENTRY, { RCU_SOFTIRQ } });
	kernel_emit(kernel, core, (struct payload){ SOFTIRQ_EXIT, { RCU_SOFTIRQ } });
	core->next_tick = (core->now / TICK + 1) * TICK;
}

/* Spends the time up to `next_step`, then takes one step. True if the task must act. */
static bool step(struct kernel *kernel, struct core *core)
{
	struct task *task = core->current, *sleeper = first_alarm(core);
	int64_t spent = MAX(core->next_step - core->now, 0);
	bool may_preempt = true;

	core->now += spent;
	if (task)
		task->work = MAX(task->work - spent, 0);
	if (sleeper && sleeper->due <= core->now) {
		(sleeper->sector == NONE ? timer_interrupt : disk_interrupt)(kernel, core, sleeper);
		may_preempt = !task || kernel_pick(kernel, 2) == 0;
	} else if (task && core->next_tick <= core->now) {
		tick(kernel, core);
	} else if (task && !task->work) {
		return true;
	} else if (task) {
		may_preempt = false;
	}
	if (may_preempt && core->ready.length)
		switch_tasks(kernel, core, LEAVE_PREEMPTED);
	return false;
}

static void plan(struct core *core)
{
	const struct task *sleeper = first_alarm(core);
	int64_t next = core->ready.length ? core->now : FOREVER;

	if (core->current)
		next = MIN(core->now + core->current->work, core->next_tick);
	core->next_step = MAX(core->now, sleeper ? MIN(next, sleeper->due) : next);
}

struct core *kernel_run(struct kernel *kernel)
{
	for (;;) {
		struct core *core = kernel->cores;

		for (int id = 1; id < kernel->core_count; id++)
			if (kernel->cores[id].next_step < core->next_step)
				core = &kernel->cores[id];
		/* The task's action takes time, so the CPU must plan anew after it. */
		if (core->has_acted)
			core->has_acted = false;
		else if ((core->has_acted = step(kernel, core)))
			return core;
		plan(core);
	}
}

void kernel_add_sleeper(struct kernel *kernel, struct task *task, int64_t due)
{
	task->core = &kernel->cores[task->tid % kernel->core_count];
	kernel_emit(
		kernel, kernel->cores,
		(struct payload){ DUMP_THREAD,
				  { task->tid, task->pid, 1, 0, DUMPED_WAITING, task->core->id },
				  { task->comm } });
	task->changed_at = kernel->cores->now;
	set_alarm(task, task->changed_at + due, NONE);
}

void kernel_fork(struct kernel *kernel, struct core *core, struct task *child)
{
	const struct task *parent = core->current;

	child->core = core;
	g_strlcpy(child->comm, parent->comm, sizeof child->comm);
	kernel_emit(kernel, core,
		    (struct payload){ FORK,
				      { parent->tid, parent->pid, child->tid, child->pid },
				      { parent->comm, child->comm } });
	enqueue(kernel, core, child, WAKEUP_NEW);
}

bool kernel_futex_wake(struct kernel *kernel, struct core *core)
{
	struct task *waiter = g_queue_peek_tail(&kernel->futex_waiters);

	if (waiter)
		wake(kernel, core, waiter);
	return waiter != NULL;
}

void kernel_futex_wait(struct kernel *kernel, struct core *core, int64_t timeout)
{
	core->current->futex_link.data = core->current;
	g_queue_push_tail_link(&kernel->futex_waiters, &core->current->futex_link);
	kernel_sleep(kernel, core, timeout);
}

void kernel_sleep(struct kernel *kernel, struct core *core, int64_t time)
{
	set_alarm(core->current, core->now + time, NONE);
	switch_tasks(kernel, core, LEAVE_SLEEPING);
}

void kernel_use_disk(struct kernel *kernel, struct core *core, int64_t time)
{
	struct task *task = core->current;
	int64_t sector = (int64_t)kernel_pick(kernel, 1 << 24) * DISK_SECTORS;

	kernel_emit(kernel, core,
		    (struct payload){
			    BLOCK_ISSUE,
			    { DISK_DEVICE, sector, DISK_SECTORS, DISK_SECTORS * 512, task->tid },
			    { task->comm } });
	set_alarm(task, core->now + time, sector);
	switch_tasks(kernel, core, LEAVE_FOR_DISK);
}

void kernel_exit(struct kernel *kernel, struct core *core)
{
	struct task *task = core->current;

	kernel_emit(kernel, core,
		    (struct payload){ EXIT, { task->tid, TASK_PRIO }, { task->comm } });
	switch_tasks(kernel, core, LEAVE_DEAD);
	g_free(task);
}
