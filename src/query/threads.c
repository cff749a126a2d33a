#include "query/threads.h"

#include "base/error.h"
#include "base/spelling.h"

#define KEPT_OF_NAME 15

struct thread_set *thread_set_new(const struct catalog *catalog)
{
	size_t size = catalog_count(catalog, ROWS_THREADS) + 1;
	struct thread_set *set = g_atomic_rc_box_alloc0(sizeof *set + size * sizeof(bool));

	set->size = size;
	return set;
}

struct thread_set *thread_set_ref(struct thread_set *set)
{
	return set ? g_atomic_rc_box_acquire(set) : NULL;
}

void thread_set_unref(struct thread_set *set)
{
	if (set)
		g_atomic_rc_box_release(set);
}

void thread_set_add(struct thread_set *set, int64_t thread)
{
	if (thread <= 0 || (uint64_t)thread >= set->size)
		return;
	set->has[thread] = true;
	set->bits |= thread_bit(thread);
}

struct thread_set *thread_set_with_tid(const struct catalog *catalog, int64_t tid)
{
	struct thread_set *set = thread_set_new(catalog);
	size_t count;
	const struct tid_use *uses = thread_list_find(catalog_threads(catalog), tid, &count);

	for (size_t i = 0; i < count; i++)
		thread_set_add(set, uses[i].thread);
	return set;
}

struct thread_set *thread_set_on_host(const struct catalog *catalog, int64_t host)
{
	struct thread_set *set = thread_set_new(catalog);
	const struct thread_entry *thread;

	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++)
		thread_set_add(set, thread->host == host ? id : 0);
	return set;
}

const struct thread_entry *find_thread(const struct catalog *catalog, int64_t host, int64_t tid,
				       int64_t ts)
{
	size_t count;
	const struct tid_use *uses = thread_list_find(catalog_threads(catalog), tid, &count);
	const struct thread_entry *first = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct thread_entry *thread = catalog_thread(catalog, uses[i].thread);

		if (host != ANY_HOST && thread->host != host)
			continue;
		if (ts >= thread->ts && ts < thread_end(catalog, thread) &&
		    thread_tid_at(catalog, thread, ts) == tid)
			return thread;
		first = first ? first : thread;
	}
	return first;
}

const struct thread_entry *resolve_thread(struct store *store, int64_t host, int64_t tid,
					  int64_t ts, GError **error)
{
	const struct catalog *catalog = store->catalog;
	const struct thread_entry *thread = find_thread(catalog, host, tid, ts);
	g_autoptr(GString) names = g_string_new(NULL);
	int count = 0;

	if (!thread || !tid) {
		fail(error, ERROR_FAILED,
		     tid ? "the trace has no thread with tid %" PRId64
			 : "tid %" PRId64 " is the idle task, which waits for nothing",
		     tid);
		return NULL;
	}
	for (int64_t id = 0; host == ANY_HOST && id < (int64_t)catalog_count(catalog, ROWS_HOSTS);
	     id++) {
		const struct host_row *row = catalog_row(catalog, ROWS_HOSTS, id);

		if (find_thread(catalog, id, tid, ts))
			g_string_append_printf(names, "%s%s", count++ ? ", " : "",
					       store_string_or(store, row->name, ""));
	}
	if (count <= 1)
		return thread;
	fail(error, ERROR_FAILED, "tid %" PRId64 " is on several hosts; choose one with --host: %s",
	     tid, names->str);
	return NULL;
}

bool resolve_host(struct store *store, const char *name, int64_t *host, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (*host = 0; *host < (int64_t)catalog_count(store->catalog, ROWS_HOSTS); ++*host) {
		const struct host_row *row = catalog_row(store->catalog, ROWS_HOSTS, *host);
		const char *own = store_string_or(store, row->name, "");

		if (g_str_equal(own, name))
			return true;
		g_string_append_printf(names, "%s%s", *host ? ", " : "", own);
	}
	return fail(error, ERROR_FAILED, "no host is called '%s'; the trace has: %s", name,
		    names->str);
}

const struct thread_entry *leader_of(const struct catalog *catalog,
				     const struct thread_entry *thread)
{
	if (thread->pid == thread->tid &&
	    (thread->flags & (THREAD_FORKED | ENTRY_HAS_FORMER_TID)) == THREAD_FORKED)
		return thread;

	const struct thread_entry *leader =
		thread->pid > 0 ? find_thread(catalog, thread->host, thread->pid, thread->ts)
				: NULL;

	return leader ? leader : thread;
}

const struct thread_entry *thread_above(const struct catalog *catalog,
					const struct thread_entry *thread)
{
	const struct thread_entry *above = leader_of(catalog, thread);
	const struct thread_entry *parent = catalog_thread(catalog, thread->parent);

	if (above != thread)
		return above;
	if (parent) {
		above = leader_of(catalog, parent);
	} else {
		int64_t ppid = thread_details(catalog, thread).ppid;

		above = ppid > 0 ? find_thread(catalog, thread->host, ppid, thread->ts) : NULL;
	}
	return above == thread ? NULL : above;
}

void thread_describe(GString *out, struct store *store, int64_t id)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, id);

	if (thread)
		g_string_append_printf(out, "%s %d", store_string_or(store, thread->name, "thread"),
				       thread->tid);
	else
		g_string_append(out, "an unknown thread");
	if (thread && catalog_count(store->catalog, ROWS_HOSTS) > 1) {
		const struct host_row *host = catalog_row(store->catalog, ROWS_HOSTS, thread->host);

		g_string_append_printf(out, " on %s",
				       store_string_or(store, host ? host->name : 0, "?"));
	}
}

/* The kernel keeps the first 15 bytes of a name. */
static bool is_called(struct store *store, const struct thread_entry *thread, const char *comm)
{
	const char *name = store_string_or(store, thread->name, "");

	return strlen(name) == KEPT_OF_NAME ? g_str_has_prefix(comm, name)
					    : g_str_equal(name, comm);
}

static void fail_unnamed(struct store *store, int64_t pid, const char *comm, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);
	const struct thread_entry *thread;

	for (int64_t id = 1; comm && pid == NONE && (thread = catalog_thread(store->catalog, id));
	     id++)
		if (thread->name)
			g_string_append_printf(names, "%s ", store_string(store, thread->name));

	g_autofree char *hint = spelling_hint(comm ? comm : "", names->str);

	if (comm)
		fail(error, ERROR_FAILED, "no thread%s is called '%s'%s",
		     pid == NONE ? "" : " of that process", comm, hint);
	else
		fail(error, ERROR_FAILED, "the trace has no process with pid %" PRId64, pid);
}

struct thread_set *thread_set_named(struct store *store, int64_t host, int64_t pid,
				    const char *comm, const struct thread_entry **busiest,
				    GError **error)
{
	const struct catalog *catalog = store->catalog;
	struct thread_set *set = thread_set_new(catalog);
	const struct thread_entry *thread;
	int64_t most = -1;

	for (int64_t id = 1; (thread = catalog_thread(catalog, id)); id++) {
		if (thread->flags & THREAD_IDLE || (host != ANY_HOST && thread->host != host) ||
		    (pid != NONE && pid != (thread->pid == NO_PID ? thread->tid : thread->pid)) ||
		    (comm && !is_called(store, thread, comm) &&
		     !is_called(store, leader_of(catalog, thread), comm)))
			continue;

		int64_t time = time_on_cpu(thread_details(catalog, thread).time);

		thread_set_add(set, id);
		*busiest = time > most ? thread : *busiest;
		most = MAX(most, time);
	}
	if (most >= 0)
		return set;
	thread_set_unref(set);
	fail_unnamed(store, pid, comm, error);
	return NULL;
}
