/* Finding threads, and sets of them. */
#pragma once

#include "store/store.h"

#define ANY_HOST (-1)

/* A set is reference-counted, and must not change once it is shared. */
struct thread_set {
	int64_t bits; /* thread_bit() of every member */
	size_t size;
	bool has[];
};

struct thread_set *thread_set_new(const struct catalog *catalog);
struct thread_set *thread_set_ref(struct thread_set *set);
void thread_set_unref(struct thread_set *set);
void thread_set_add(struct thread_set *set, int64_t thread);

static inline bool thread_set_has(const struct thread_set *set, int64_t thread)
{
	return (uint64_t)thread < set->size && set->has[thread];
}

/* Every thread that has had this tid. */
struct thread_set *thread_set_with_tid(const struct catalog *catalog, int64_t tid);

struct thread_set *thread_set_on_host(const struct catalog *catalog, int64_t host);

/* The thread with this tid that is alive at `ts`, else the first; NULL if there is none. */
const struct thread_entry *find_thread(const struct catalog *catalog, int64_t host, int64_t tid,
				       int64_t ts);

/* The same for a tid that a user gave: fails if there is none, or if the host is ambiguous. */
const struct thread_entry *resolve_thread(struct store *store, int64_t host, int64_t tid,
					  int64_t ts, GError **error);

/*
 * The threads of the process `pid` that are called `comm`, or whose process is. Either may be left
 * out, as NONE or NULL. NULL if there are none. *busiest gets the one with the most CPU time.
 */
struct thread_set *thread_set_named(struct store *store, int64_t host, int64_t pid,
				    const char *comm, const struct thread_entry **busiest,
				    GError **error);

/* A host's id by its name. Fails, with the names there are, if there is no such host. */
bool resolve_host(struct store *store, const char *name, int64_t *host, GError **error);

/* The main thread of its process, or itself if that is not known. */
const struct thread_entry *leader_of(const struct catalog *catalog,
				     const struct thread_entry *thread);

/* Whether two threads on one machine have the same name or are in the same process. */
static inline bool is_same_program(const struct thread_entry *a, const struct thread_entry *b)
{
	return a && b && a->host == b->host &&
	       (a->name == b->name || (a->pid == b->pid && a->pid != NO_PID));
}

/* The main thread of its process, or else of the process that made it. NULL at the top. */
const struct thread_entry *thread_above(const struct catalog *catalog,
					const struct thread_entry *thread);

/* Appends "name 123", and "on host" if there are several, as it is in the trace. */
void thread_describe(GString *out, struct store *store, int64_t id);
