#include "query/tables.h"

const struct table *const tables[] = {
	&table_trace,         &table_hosts,    &table_gaps,          &table_events,
	&table_threads,       &table_states,   &table_switches,      &table_wakeups,
	&table_syscalls,      &table_irqs,     &table_file_ops,      &table_sockets,
	&table_disk_requests, &table_counters, &table_messages,      &table_top,
	&table_top_processes, &table_cpus,     &table_critical_path, NULL,
};
