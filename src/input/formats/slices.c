#include "input/formats/slices.h"

#include <math.h>

struct slice_threads slice_threads_new(void)
{
	return (struct slice_threads){
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
		g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), FIRST_MADE_UP_TID
	};
}

static int by_tid(const void *a, const void *b)
{
	return compare_ints(((const struct slice_thread *)a)->tid,
			    ((const struct slice_thread *)b)->tid);
}

void slice_threads_finish(struct slice_threads *threads, struct recording *recording)
{
	g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(threads->by_key), by_tid);

	for (const GList *link = all; link; link = link->next) {
		const struct slice_thread *thread = link->data;
		const char *name = thread->name ? thread->name
						: g_hash_table_lookup(threads->process_names,
								      GINT_TO_POINTER(thread->pid));

		if (!name || !thread->is_used)
			continue;
		recording_begin(recording, "ttop:thread");
		recording_int(recording, "tid", thread->tid);
		recording_text(recording, "name", name);
		recording_end(recording, recording->first, NO_CPU);
	}
	recording_extend(recording, recording->events ? threads->end : 0);
	g_hash_table_unref(threads->by_key);
	g_hash_table_unref(threads->tids);
	g_hash_table_unref(threads->process_names);
}

struct slice_thread *slice_thread_for(struct slice_threads *threads, uint64_t key, int64_t pid,
				      int64_t tid)
{
	struct slice_thread *thread = g_hash_table_lookup(threads->by_key, &key);

	if (thread)
		return thread;
	pid = pid >= 0 && pid < INT32_MAX ? pid : 0;

	void *owner = g_hash_table_lookup(threads->tids, GINT_TO_POINTER(tid));

	if (tid <= 0 || tid >= FIRST_MADE_UP_TID || (owner && owner != GINT_TO_POINTER(pid + 1)))
		tid = threads->made_up++;
	g_hash_table_insert(threads->tids, GINT_TO_POINTER(tid), GINT_TO_POINTER(pid + 1));
	thread = g_memdup2(&(struct slice_thread){ tid, pid }, sizeof *thread);
	g_hash_table_insert(threads->by_key, g_memdup2(&key, sizeof key), thread);
	return thread;
}

void slice_thread_name(struct slice_thread *thread, struct slice name)
{
	thread->name = name.len ? slice_intern(name) : thread->name;
}

void slice_process_name(struct slice_threads *threads, int64_t pid, struct slice name)
{
	if (name.len)
		g_hash_table_insert(threads->process_names, GINT_TO_POINTER(pid),
				    (void *)slice_intern(name));
}

bool slices_begin_phase(struct recording *recording, char phase, struct slice_thread *thread,
			struct slice name)
{
	static const char *const events[][2] = { { "BX", "ttop:slice" },
						 { "E", "ttop:slice_end" },
						 { "iIRn", "ttop:mark" },
						 { "bS", "async_begin" },
						 { "eF", "async_end" } };

	for (size_t i = 0; phase && thread && i < G_N_ELEMENTS(events); i++) {
		if (!strchr(events[i][0], phase))
			continue;
		thread->is_used = true;
		recording_begin(recording, events[i][1]);
		recording_context(recording, "tid", thread->tid);
		if (thread->pid)
			recording_context(recording, "pid", thread->pid);
		recording_slice(recording, "name", name);
		return true;
	}
	return false;
}

void slices_add_duration(struct recording *recording, struct slice_threads *threads, int64_t ts,
			 int64_t dur)
{
	recording_int(recording, "dur", dur);
	if (is_time(ts) && is_time(dur) && is_time(ts + dur))
		threads->end = MAX(threads->end, ts + dur);
}

bool slices_add_counter(struct recording *recording, struct slice name, double value, int64_t ts)
{
	recording_begin(recording, "ttop:counter");
	recording_slice(recording, "name", name);
	recording_int(recording, "value", fabs(value) < (double)FOREVER ? llround(value) : 0);
	return recording_end(recording, ts, NO_CPU);
}
