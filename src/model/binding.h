/* What the model works out once for each event class: its handlers, and where their fields are. */
#pragma once

#include "dialect/contexts.h"
#include "dialect/raw_syscalls.h"
#include "model/tracker.h"

/* The few kinds of event that matter to how any event's thread and stack are read. */
enum event_role {
	ROLE_OTHER,
	ROLE_SWITCH,
	ROLE_WAKING,
	ROLE_EXEC,
	ROLE_SYSCALL_ENTRY,
	ROLE_SYSCALL_EXIT,
	ROLE_CALL_ENDED, /* it has the stack of a library call that has just returned */
	ROLE_SAMPLE,
	ROLE_STACK, /* it is the stack of the event before it */
};

struct bound_handler {
	void (*run)(const struct current_event *ev);
	int tag;
	struct bound_fields fields;
};

struct binding {
	struct class_row row;
	const struct channel *channel;
	struct machine *machine;
	struct bound_handler *handlers; /* until one with no `run` */
	enum event_role role;
	uint32_t subject;         /* the syscall or vector, as a string */
	const char *subject_text; /* the same, interned */
	uint64_t call_trackers;   /* those that hear of waits in that syscall */

	bool is_plain; /* its thread is its CPU's, and its handlers are all that it needs */
	bool names_thread, is_userspace, may_repeat, has_stack;
	struct contexts contexts;
	GArray *perf_counters;
	const struct field *leaving_tid; /* of a switch */

	struct raw_syscalls raw;
	GHashTable *by_syscall;    /* if it is of raw syscalls: a binding for each */
	struct event_class *alias; /* in those: the class that the fields belong to */
};

/* Notes what the channel's machine could record, before any event has come. */
void bindings_note_declared(struct model *model, const struct channel *channel);

struct binding *binding_new(struct model *model, const struct event_class *class);
void binding_free(void *data);

/* For an event of a class with `by_syscall`: the binding for the syscall that it is about. */
const struct binding *binding_for_syscall(const struct current_event *ev, bool is_compat);

/* The event in hand. */
struct current_event {
	struct model *model;
	const struct event *event;
	const struct binding *binding;
	const struct bound_handler *handler;
	struct machine *machine;
	struct cpu *cpu;       /* or NULL */
	struct thread *thread; /* whose time it is: NULL if unknown, and perhaps an idle task */
	int64_t ts;
};

/* In these, `field` is a place in the handler's list of fields. */
static inline const struct field *get_field(const struct current_event *ev, size_t field)
{
	return ev->handler->fields.at[field];
}

static inline int64_t get_int(const struct current_event *ev, size_t field, int64_t absent)
{
	return event_int(ev->event, get_field(ev, field), absent);
}

static inline struct slice get_text(const struct current_event *ev, size_t field)
{
	return event_text(ev->event, get_field(ev, field));
}

static inline int64_t get_element(const struct current_event *ev, size_t field, int64_t index)
{
	return event_element(ev->event, get_field(ev, field), index);
}

static inline int64_t get_prio(const struct current_event *ev, size_t field)
{
	return read_prio(ev->event, &ev->handler->fields, field);
}

static inline bool is_recorded(const struct machine *machine, enum recorded any)
{
	return machine->recorded & any;
}
