/* What a tracer adds to any event: who it happened to, that thread's stack, and perf's counters. */
#pragma once

#include "dialect/names.h"

/* The bits of common_flags that say what kind of interrupt an event happened in. */
enum {
	FLAG_HARD_IRQ = 0x08,
	FLAG_SOFT_IRQ = 0x10,
	FLAG_NMI = 0x40
};

/* perf puts numbers from the first of these up between the parts of a call chain. */
#define FIRST_SEPARATOR (UINT64_MAX - 4095)
#define SEPARATOR_KERNEL ((uint64_t)-128)
#define SEPARATOR_USER ((uint64_t)-512)

#define KERNEL_MODULE "[kernel]"

/* Each is NULL where the class lacks it. */
struct contexts {
	const struct field *cpu, *tid, *pid, *ppid, *vtid, *vpid, *ip; /* integers */
	const struct field *flags, *weight;                            /* likewise */
	const struct field *name;                                      /* text */
	const struct field *kernel_stack, *user_stack, *mixed_stack;   /* arrays of addresses */
	const struct field *named_stack;  /* kernel functions, with spaces between */
	const struct field *named_frames; /* see frames_append() */
	const struct field
		*maps; /* lines of a start, a size, an offset, a build id or "-", a path */
	const struct field *span; /* how much time before the event its stack stands for */
};

struct contexts contexts_bind(const struct event_class *class, struct event_name name);

static inline bool contexts_name_thread(const struct contexts *contexts)
{
	return contexts->tid || contexts->pid || contexts->ppid || contexts->vtid ||
	       contexts->vpid || contexts->name;
}

static inline bool contexts_have_stack(const struct contexts *contexts)
{
	return contexts->kernel_stack || contexts->user_stack || contexts->mixed_stack ||
	       contexts->named_stack || contexts->named_frames;
}

/* Whether an element of a stack is an address, and not padding or one of perf's separators. */
bool is_stack_frame(const struct field *element, uint64_t value);

/*
 * Adds a line of a name, a tab and a module. Either may be empty, and the address then stands in.
 */
void frames_append(GString *frames, struct slice name, struct slice module, uint64_t address);

/* A running total of the processor's, for the event's thread or else for its CPU. */
struct perf_counter {
	const struct field *field;
	bool is_per_thread;
};

/* An array of struct perf_counter for the caller to free, or NULL if the class has none. */
GArray *perf_counters_bind(const struct event_class *class);
