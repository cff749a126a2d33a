/* The tables by name, for code that needs a particular one. */
#pragma once

#include "query/table.h"

extern const struct table table_trace, table_hosts, table_gaps, table_events, table_threads,
	table_states, table_switches, table_wakeups, table_syscalls, table_irqs,
	table_critical_path;
extern const struct table table_file_ops, table_sockets, table_disk_requests, table_counters,
	table_messages, table_top, table_top_processes, table_cpus;
extern const struct table table_blocks, table_links, table_usage, table_findings, table_cycles,
	table_episodes;
extern const struct table table_calls, table_stacks, table_allocations, table_spans, table_irq_off,
	table_vm_exits;

/* For a column of a row whose id is an event's number. */
bool render_event_fields(struct store *store, const int64_t *row, enum notation notation,
			 GString *out);
