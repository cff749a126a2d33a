#include "query/tables.h"

const struct table *const tables[] = {
	&table_trace,    &table_hosts,  &table_gaps,          &table_events,
	&table_threads,  &table_states, &table_switches,      &table_wakeups,
	&table_syscalls, &table_irqs,   &table_critical_path, NULL,
};
