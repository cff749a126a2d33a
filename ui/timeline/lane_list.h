/*
 * The rows of a timeline: CPUs and pinned lanes, which stay put, above the threads, which scroll.
 */
#pragma once

#include "analysis/tree.h"
#include "base/intmap.h"
#include "ui/core/ui_state.h"

enum row_type {
	ROW_CPU,
	ROW_ALL_CPUS,
	ROW_PIN,
	ROW_COUNTERS,
	ROW_COUNTER,
	ROW_CALLS,
	ROW_NODE,
	ROW_IDLE /* stands for the threads that do nothing in view; its id is their number */
};

struct lane_row {
	enum row_type type;
	int64_t id; /* a CPU, a host, a pinned lane, a lane of calls, a counter or a node's index */
	int64_t measure; /* by which it was sorted, or NONE */
};

/* A thread and its time in some state, when lanes are sorted by that. */
struct ranked {
	int64_t thread, time;
};

struct lane_list {
	GArray *rows;
	int fixed; /* how many rows do not scroll */
	GArray *nodes;
	GArray *ranking; /* of struct ranked; NULL while the tree is shown */

	struct tree_filter filter; /* owns its text */
	struct intmap folds;       /* by node key, where the user has chosen */
	struct intmap detailed;    /* threads that have lanes of their own below them */
	struct thread_set *active; /* in view: see activity.h. Both may be NULL. */
	GArray *active_cpus;
	int64_t idle_count;
	bool has_states, shows_every_cpu, shows_every_counter, shows_idle;
};

void lane_list_init(struct lane_list *list);
void lane_list_clear(struct lane_list *list);

/* Empties the list for another store, and keeps the choices that name no thread. */
void lane_list_forget_threads(struct lane_list *list);

/* Builds the tree again: after the catalog, the filter or the ranking has changed. */
void lane_list_rebuild(struct lane_list *list, const struct ui_state *ui);

/* Lays out the rows for a pane of `height`. `cpu` is the one to show if not all fit. */
void lane_list_arrange(struct lane_list *list, const struct ui_state *ui, int height, int64_t cpu);

static inline const struct lane_row *lane_list_row(const struct lane_list *list, int index)
{
	return index >= 0 && (guint)index < list->rows->len
		       ? &g_array_index(list->rows, struct lane_row, index)
		       : NULL;
}

/* NULL unless the row is a node's. */
const struct node *lane_list_node(const struct lane_list *list, const struct lane_row *row);

/* The one thread that a row stands for, or 0. */
int64_t lane_list_thread(const struct lane_list *list, const struct lane_row *row);

/* The one lane that a row stands for, or NONE. */
int64_t lane_list_lane(const struct lane_list *list, const struct lane_row *row);

/* The counter that a row stands for, or NULL. */
const struct counter_row *lane_list_counter(const struct lane_list *list, const struct ui_state *ui,
					    const struct lane_row *row);

/* A key that identifies a row, even after the rows have been laid out again. */
uint64_t lane_list_key(const struct lane_list *list, const struct lane_row *row);

/* Appends the lanes whose sum the row shows. */
void lane_list_members(const struct lane_list *list, const struct ui_state *ui,
		       const struct lane_row *row, GArray *lanes);

bool lane_list_has_children(const struct lane_list *list, const struct node *node);
bool lane_list_is_folded(const struct lane_list *list, const struct node *node);
void lane_list_fold(struct lane_list *list, const struct node *node, bool folded);

/* Unfolds, and if need be unhides, a thread. Returns its row's key. */
uint64_t lane_list_reveal(struct lane_list *list, const struct ui_state *ui, int64_t thread);
