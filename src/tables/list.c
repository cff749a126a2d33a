#include "tables/list.h"

#include "tables/diff.h"

const struct table *const tables[] = {
	&table_trace,
	&table_hosts,
	&table_gaps,
	&table_events,
	&table_threads,
	&table_states,
	&table_switches,
	&table_wakeups,
	&table_syscalls,
	&table_irqs,
	&table_irq_off,
	&table_vm_exits,
	&table_file_ops,
	&table_sockets,
	&table_disk_requests,
	&table_counters,
	&table_messages,
	&table_top,
	&table_top_processes,
	&table_cpus,
	&table_calls,
	&table_stacks,
	&table_samples,
	&table_allocations,
	&table_spans,
	&table_blocks,
	&table_links,
	&table_usage,
	&table_findings,
	&table_cycles,
	&table_critical_path,
	&table_requests,
	&table_proof,
	&table_pressure,
	NULL,
};

const struct table *const unlisted_tables[] = { &table_episodes,    &table_clues, &table_stalls,
						&table_delegations, &table_diff,  NULL };

int64_t get_cause(struct store *store G_GNUC_UNUSED, const int64_t *row, size_t slot)
{
	return cause_by_id(row[slot]) ? row[slot] - 1 : NONE;
}
