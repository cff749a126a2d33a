/* The threads as a process tree, in which siblings of one name are gathered into a group. */
#pragma once

#include "query/threads.h"

enum node_kind {
	NODE_THREAD,
	NODE_NAMESAKES,
	NODE_KERNEL,
	NODE_HOST
};

/* Nodes are in depth-first order, so a node's subtree is the run from it up to `end`. */
struct node {
	uint8_t kind;
	bool is_last; /* among its siblings */
	int depth;
	guint parent, end; /* indexes; the parent of a root is itself */
	int32_t thread;    /* for a group, its busiest member */
	int32_t members;   /* of a group; in a ranking, the thread's place in it */
	uint64_t key;      /* the same in every tree of one trace */
};

/* Which threads to show. The leaders of their processes are shown with them. */
struct tree_filter {
	bool all; /* even those that never ran */
	const struct thread_set *only;
	const char *text;
	const struct thread_set *active; /* unless `all` or `text` is set, or NULL */
	int64_t also;                    /* a thread to show even if the other members exclude it */
};

/* An array of struct node. */
GArray *tree_build(struct store *store, const struct tree_filter *filter);

/* Whether a thread belongs to a tracer, whose work is rarely what the user is looking for. */
bool is_tracer(struct store *store, const struct thread_entry *thread);

/* A score for choosing which thread to show first. It is roughly the thread's CPU time. */
int64_t thread_interest(struct store *store, const struct thread_entry *thread);

/* Whether `text` is the thread's tid, or a part of its name or program. */
bool thread_matches(struct store *store, const struct thread_entry *thread, const char *text);

/* The length of the part of a name that a group's members share, as in "kworker/". */
size_t family_name_length(const struct thread_entry *thread, const char *name);

/*
 * The threads of `roots`, the other threads of processes that they lead, and all their descendants.
 */
struct thread_set *subtree_of(const struct catalog *catalog, struct thread_set *roots);
