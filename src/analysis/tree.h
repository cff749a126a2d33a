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
	int64_t also; /* one more, whatever the rest say */
};

/* An array of struct node. */
GArray *tree_build(struct store *store, const struct tree_filter *filter);

/* The tracer's own work is not what anyone came to see. */
bool is_tracer(struct store *store, const struct thread_entry *thread);

/* How much a thread deserves a look: about its CPU time. */
int64_t thread_interest(struct store *store, const struct thread_entry *thread);

/* Whether `text` is the thread's tid, or a part of its name or program. */
bool thread_matches(struct store *store, const struct thread_entry *thread, const char *text);

/* The length of the part of a name that a group's members share, as in "kworker/". */
size_t family_name_length(const struct thread_entry *thread, const char *name);

/* A thread, its process's other threads if it leads them, and all that they started. */
struct thread_set *subtree_of(const struct catalog *catalog, struct thread_set *roots);
