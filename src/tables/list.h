/* The tables by name, for code that needs a particular one. */
#pragma once

#include "analysis/cause.h"
#include "query/table.h"

extern const struct table table_trace, table_hosts, table_gaps, table_events, table_threads,
	table_states, table_switches, table_wakeups, table_syscalls, table_irqs,
	table_critical_path;
extern const struct table table_file_ops, table_sockets, table_disk_requests, table_counters,
	table_messages, table_top, table_top_processes, table_cpus;
extern const struct table table_blocks, table_links, table_usage, table_findings, table_cycles,
	table_requests, table_proof, table_pressure, table_episodes, table_clues, table_stalls,
	table_delegations;
extern const struct table table_calls, table_stacks, table_samples, table_allocations, table_spans,
	table_irq_off, table_vm_exits;

/* For a column of a row whose id is an event's number. */
bool render_event_fields(struct store *store, const int64_t *row, enum notation notation,
			 GString *out);

/* For a slot that holds a cause's id. */
int64_t get_cause(struct store *store, const int64_t *row, size_t slot);

/* clang-format off */
#define CAUSE_COLUMN(slot, rank) \
	{ "cause", CELL_LABEL, UNIT_TEXT, slot, rank, "Why the time was lost; see CAUSES in ttop(1)", \
	  .get = get_cause, .labels = cause_names }
#define CULPRIT_TID_COLUMN(slot) \
	{ "culprit_tid", CELL_INT, UNIT_NUMBER, slot, RANK_HIDDEN, "The thread that the cause blames", \
	  .get = get_tid }
/* clang-format on */
