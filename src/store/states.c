#include "store/states.h"

const char *const state_names[] = { "unknown", "user",     "syscall",       "irq",
				    "ready",   "sleeping", "disk_sleeping", "stopped",
				    "parked",  "idle",     "dead",          NULL };
const char *const evidence_names[] = { "seen", "inferred", "unknown", NULL };
const char *const wake_source_names[] = { "unknown", "thread",  "fork", "timer",
					  "disk",    "network", "irq",  NULL };
const char *const irq_kind_names[] = { "irq", "softirq", "vector", NULL };
const char *const gap_kind_names[] = { "lost", "damaged", "unrecorded", NULL };
