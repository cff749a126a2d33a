#include "model/threads.h"

static void *tid_key(int64_t tid)
{
	return GINT_TO_POINTER((int32_t)tid);
}

static struct thread **shortcut_for(struct machine *machine, int64_t tid)
{
	return &machine->shortcuts[(uint64_t)tid % G_N_ELEMENTS(machine->shortcuts)];
}

struct thread *thread_find_any(const struct machine *machine, int64_t tid)
{
	struct thread *thread = *shortcut_for((struct machine *)machine, tid);

	if (G_LIKELY(thread && thread->row.tid == tid))
		return thread;
	return g_hash_table_lookup(machine->threads, tid_key(tid));
}

struct thread *thread_find(const struct machine *machine, int64_t tid)
{
	struct thread *thread = thread_find_any(machine, tid);

	return thread && !(thread->row.flags & THREAD_DEAD) ? thread : NULL;
}

static struct thread *create(struct model *model, struct machine *machine, int64_t tid, int64_t ts)
{
	struct thread *thread = g_malloc0(model->sizes.thread);

	thread->row = (struct thread_row){
		.id = ++model->thread_count,
		.host = machine->host->id,
		.tid = tid,
		.pid = NONE,
		.ppid = NONE,
		.pid_evidence = EVIDENCE_UNKNOWN,
		.vtid = NONE,
		.vpid = NONE,
		.former_tid = NONE,
		.prio = NONE,
		.ts = ts,
		.exit_ts = NONE,
		.exit_code = NONE,
		.exit_signal = NONE,
	};
	thread->machine = machine;
	thread->lane =
		(struct lane_builder){ .id = lane_id(LANE_THREAD, thread->row.id), .end = ts };
	thread->now = (struct interval_info){ STATE_UNKNOWN, EVIDENCE_UNKNOWN, .cpu = NO_CPU };
	thread->history = (struct thread_history){ &thread->row, &thread->lane, &thread->now };
	thread->last_out = NONE;
	thread->is_dirty = true;
	g_hash_table_add(model->live, thread);
	return thread;
}

struct thread *thread_new(struct model *model, struct machine *machine, int64_t tid, int64_t ts)
{
	struct thread *thread = create(model, machine, tid, ts);

	g_hash_table_insert(machine->threads, tid_key(tid), thread);
	*shortcut_for(machine, tid) = thread;
	return thread;
}

struct thread *thread_get(struct model *model, struct machine *machine, int64_t tid)
{
	struct thread *thread = thread_find_any(machine, tid);

	if (G_UNLIKELY(!thread || thread->row.flags & THREAD_DEAD))
		return thread_new(model, machine, tid,
				  thread ? thread->row.end
					 : MIN(model->sources->traced_from, model->now));
	if (G_LIKELY(thread->row.tid == tid))
		*shortcut_for(machine, tid) = thread;
	return thread;
}

struct thread *thread_leader(const struct thread *thread)
{
	struct thread *leader = thread->row.pid == thread->row.tid || thread->row.pid == NONE
					? NULL
					: thread_find(thread->machine, thread->row.pid);

	return leader ? leader : (struct thread *)thread;
}

struct thread *thread_new_detached(struct model *model, struct machine *machine, int64_t tid)
{
	return create(model, machine, tid, 0);
}

static int compare_threads(const void *a, const void *b)
{
	return compare_ints((*(struct thread *const *)a)->row.id,
			    (*(struct thread *const *)b)->row.id);
}

GPtrArray *threads_alive(const struct model *model, const struct machine *machine)
{
	GPtrArray *threads = g_ptr_array_new();
	GHashTableIter each;

	g_hash_table_iter_init(&each, model->live);
	for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
		struct thread *thread = key;

		if (!machine || (thread->machine == machine && !is_idle(thread)))
			g_ptr_array_add(threads, thread);
	}
	g_ptr_array_sort(threads, compare_threads);
	return threads;
}

struct thread *thread_new_idle(struct model *model, struct machine *machine, int32_t cpu)
{
	struct thread *thread = create(model, machine, 0, 0);

	thread->row.flags = THREAD_IDLE | THREAD_KERNEL;
	thread->row.name = writer_printf(model->writer, "swapper/%d", cpu);
	thread_set_pid(model, thread, 0, EVIDENCE_SEEN);
	return thread;
}

void thread_rename(struct model *model, struct thread *thread, struct slice name)
{
	static const char softirq_threads[] = "ksoftirqd/ ktimers/ ktimersoftd/";
	static const char kernel_threads[] =
		"kworker/ migration/ rcu_ rcuc/ jbd2/ kswapd cpuhp/ "
		"kcompactd khugepaged kthreadd swapper/ irq_work/ watchdog/ oom_reaper";
	size_t len = MIN(name.len, COMM_SIZE);

	if (is_idle(thread))
		return;
	memcpy(thread->comm, name.text, len);
	thread->comm[len] = '\0';
	thread->row.name = writer_slice(model->writer, name);
	thread->is_dirty = true;
	if (starts_with_word(thread->comm, softirq_threads))
		thread->relay = RELAY_SOFTIRQS;
	else
		thread->relay = g_str_has_prefix(thread->comm, "irq/") ? RELAY_IRQ : RELAY_NONE;
	if (thread->relay || starts_with_word(thread->comm, kernel_threads)) {
		thread->row.flags |= THREAD_KERNEL;
		thread_set_pid(model, thread, thread->row.tid, EVIDENCE_INFERRED);
	}
}

void thread_set_pid(struct model *model, struct thread *thread, int64_t pid, enum evidence evidence)
{
	if (pid < 0 || evidence >= thread->row.pid_evidence)
		return;
	if (pid != thread->row.pid && !is_kernel_thread(thread))
		delegation_doubt(model, &thread->history);
	thread->row.pid = pid;
	thread->row.pid_evidence = evidence;
	thread->is_dirty = true;
}

void thread_take_tid(struct thread *thread, int64_t tid, int64_t ts)
{
	GHashTable *threads = thread->machine->threads;
	struct thread *leader = thread_find(thread->machine, tid);

	*shortcut_for(thread->machine, tid) = *shortcut_for(thread->machine, thread->row.tid) =
		NULL;
	/* The kernel swaps the two, and the leader may yet leave its CPU under the other tid. */
	if (leader) {
		leader->has_swapped_tid = true;
		g_hash_table_insert(threads, tid_key(thread->row.tid), leader);
	} else {
		g_hash_table_remove(threads, tid_key(thread->row.tid));
	}
	g_hash_table_insert(threads, tid_key(tid), thread);
	thread->row.former_tid = thread->row.tid;
	thread->row.retid_ts = ts;
	thread->row.tid = tid;
	thread->is_dirty = true;
}

void thread_sum_stall(struct model *model, struct thread *thread, const struct interval_info *info,
		      int64_t until)
{
	if (until > thread->lane.end)
		stalls_add(model->writer, &thread->stalls, &thread->row,
			   &(struct interval){ thread->lane.end, until, *info });
}

void thread_save(struct model *model, struct thread *thread, int64_t ts, bool is_final)
{
	if (!thread->is_dirty && !is_final)
		return;
	if (!is_idle(thread)) {
		if (is_final) {
			thread_put(model, thread, &thread->now, ts);
			stalls_flush(model->writer, &thread->stalls);
			delegation_flush(model, &thread->history);
		} else {
			CALL_HOOKS(model, life, model, thread, LIFE_SAVED, ts);
		}
		writer_lane(model->writer, &thread->lane, is_final ? NULL : &thread->now);
		memcpy(thread->row.time, thread->lane.codec.totals.time, sizeof thread->row.time);
		thread->row.time[thread->now.state] += ts - thread->lane.end;
	}
	thread->row.end = ts;
	writer_row(model->writer, ROWS_THREADS, &thread->row);
	thread->is_dirty = false;
}

static gboolean is_same(void *key G_GNUC_UNUSED, void *value, void *wanted)
{
	return value == wanted;
}

static void forget(struct model *model, struct thread *thread)
{
	GHashTable *threads = thread->machine->threads;

	*shortcut_for(thread->machine, thread->row.tid) = NULL;
	if (thread->has_swapped_tid)
		g_hash_table_foreach_remove(threads, is_same, thread);
	else if (thread_find_any(thread->machine, thread->row.tid) == thread)
		g_hash_table_remove(threads, tid_key(thread->row.tid));
	thread_free(model, thread);
}

void thread_finish(struct model *model, struct thread *thread, int64_t ts)
{
	struct thread **place = &model->dead[model->dead_count++ % REMEMBERED_DEAD];

	thread->row.flags |= THREAD_DEAD;
	if (thread->row.exit_ts == NONE)
		thread->row.exit_ts = ts;
	CALL_HOOKS(model, life, model, thread, LIFE_EXIT, ts);
	thread_save(model, thread, ts, true);
	bytes_clear(&thread->lane.chunk);
	g_hash_table_remove(model->live, thread);
	if (*place)
		forget(model, *place);
	*place = thread;
}

void thread_free(struct model *model, struct thread *thread)
{
	if (!thread)
		return;
	CALL_HOOKS(model, life, model, thread, LIFE_FREED, model->now);
	bytes_clear(&thread->lane.chunk);
	delegation_forget(model, &thread->history);
	g_free(thread->stalls);
	g_free(thread);
}
