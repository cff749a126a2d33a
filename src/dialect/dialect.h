/* How tracers spell things. Names are matched here, once per event class, and nowhere else. */
#pragma once

#include "event/sources.h"

/* Each exit comes right after its entry. */
enum event_kind {
	EVENT_OTHER,
	EVENT_SWITCH,
	EVENT_WAKING,
	EVENT_WAKEUP,
	EVENT_WAKEUP_NEW,
	EVENT_MIGRATE,
	EVENT_SET_PRIO,
	EVENT_FORK,
	EVENT_EXEC,
	EVENT_EXIT,
	EVENT_DUMP_THREAD,
	EVENT_DUMP_NAMESPACE,
	EVENT_DUMP_CPU,
	EVENT_DUMP_FILE,
	EVENT_DUMP_DISK,
	EVENT_IRQ_ENTRY,
	EVENT_IRQ_EXIT,
	EVENT_VECTOR_ENTRY,
	EVENT_VECTOR_EXIT,
	EVENT_SOFTIRQ_ENTRY,
	EVENT_SOFTIRQ_EXIT,
	EVENT_SOFTIRQ_RAISE,
	EVENT_TIMER_ENTRY,
	EVENT_TIMER_EXIT,
	EVENT_TIMER_START,
	EVENT_SIGNAL,
	EVENT_SYSCALL_ENTRY,
	EVENT_SYSCALL_EXIT,
	EVENT_IRQ_DISABLE,
	EVENT_IRQ_ENABLE,
	EVENT_IRQ_OFF,
	EVENT_VM_ENTRY,
	EVENT_VM_EXIT,
	EVENT_VM_INJECT,
	EVENT_DISK_SUBMIT,
	EVENT_DISK_INSERT,
	EVENT_DISK_ISSUE,
	EVENT_DISK_COMPLETE,
	EVENT_PACKET_IN,
	EVENT_PACKET_OUT,
	EVENT_FREQUENCY,
	EVENT_IDLE,
	EVENT_PAGE_ALLOC,
	EVENT_PAGE_FREE,
	EVENT_MESSAGE,
	EVENT_SAMPLE,
	/* Userspace has only these. */
	EVENT_CALL_ENTRY,
	EVENT_CALL_EXIT,
	EVENT_LOG,
	EVENT_STACK,
	EVENT_ALLOCATE,
	EVENT_FREE,
	EVENT_DUMP_START,
	EVENT_MODULE,
	EVENT_BUILD_ID,
	EVENT_UNLOAD,
	EVENT_BOOKKEEPING, /* the tracer's own, and of no use */
	EVENT_KINDS,
};

/* What a field means. Which roles an event has is in dialect.c. */
enum role {
	/* Integers */
	F_TID,
	F_PID,
	F_PPID,
	F_VTID,
	F_VPID,
	F_PRIO,
	F_STATE,
	F_CPU,
	F_OTHER_TID, /* the next thread, the child, or the former tid */
	F_OTHER_PID,
	F_OTHER_PRIO,
	F_NUMBER,
	F_RESULT,
	F_FLAGS,
	F_LEVEL,
	F_DEVICE,
	F_SIZE,
	F_TABLE,
	F_ADDRESS,
	F_TIME, /* by a clock of the kernel's */
	F_DUE,
	/* Who the event happened to, where the trace says so */
	F_OWN_CPU,
	F_OWN_TID,
	F_OWN_PID,
	F_OWN_PPID,
	F_OWN_VTID,
	F_OWN_VPID,
	F_OWN_IP,
	/* Text */
	F_OWN_NAME,
	F_NAME,
	F_OTHER_NAME,
	/* Arrays of integers */
	F_VALUES,
	F_KERNEL_STACK,
	F_USER_STACK,
	F_STACK, /* with both */
	ROLES,
};

struct meaning {
	enum event_kind kind;
	const struct field *fields[ROLES]; /* NULL where the class lacks an optional one */
	struct slice subject; /* the part of its name that is a syscall's or a vector's */
	int prio_bias;        /* what to add to reach the kernel's scale */
};

/* The kind of an event by its name alone. */
enum event_kind dialect_kind(const struct source *source, const char *name);

/* A class that lacks a field that its kind needs is EVENT_OTHER. */
struct meaning dialect_bind(const struct source *source, const struct event_class *class);

static inline bool is_userspace(const struct source *source)
{
	return source->tracer && g_str_has_prefix(source->tracer, "lttng-ust");
}
