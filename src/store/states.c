#include "store/states.h"

const char *const state_names[] = { "unknown", "user",     "syscall",       "irq",
				    "ready",   "sleeping", "disk_sleeping", "stopped",
				    "parked",  "idle",     "dead",          NULL };
const char *const evidence_names[] = { "seen", "inferred", "unknown", NULL };
const char *const wake_source_names[] = { "unknown", "thread",  "fork", "timer",
					  "disk",    "network", "irq",  NULL };
const char *const irq_kind_names[] = { "irq", "softirq", "vector", NULL };
const char *const gap_kind_names[] = { "lost", "damaged", "unrecorded", NULL };
const char *const link_kind_names[] = { "fork", "socket", "pipe", "futex", "signal", NULL };
const char *const disk_op_names[] = { "read", "write", "discard", "flush", "other", NULL };
