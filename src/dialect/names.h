/*
 * What tracers call events. Trackers ask for an event by the kernel's name, "system:name". Where
 * the kernel has no such event, the system is one of ttop's own: state_dump, user, probe or ttop.
 */
#pragma once

#include "event/sources.h"

/* No event has these names. A reader declares one to say that it holds for its whole file. */
#define NO_TRUE_TIMES "ttop:no_true_times"
#define OLD_TASK_STATES "ttop:old_task_states" /* they are numbered as before Linux 4.14 */

/* An event's name with its tracer's spelling taken off. It borrows from the recorded name. */
struct event_name {
	const char *text;
	bool has_system;      /* `text` is "system:name", and not the bare name */
	struct slice subject; /* which syscall or interrupt vector; else empty */
};

/*
 * A few events can only be told apart by their fields. `class` is NULL for an event that was
 * declared and has not occurred, which is then judged by `recorded` alone.
 */
struct event_name event_name_of(const struct source *source, const char *recorded,
				const struct event_class *class);

/* Whether it is the event `wanted`, a "system:name". */
bool event_name_is(struct event_name name, const char *wanted);

/* The name under which the channel declares `wanted`, or NULL if it does not. */
const char *channel_declares(const struct channel *channel, const char *wanted);

/* What `lttng enable-event -k` calls `wanted`, or NULL if LTTng lacks it. The caller frees it. */
char *lttng_event_name(const char *wanted);

/* The same for any tracepoint: what LTTng would call it if it had it. */
char *lttng_spelling(const char *tracepoint);

/*
 * The name to store for an event of ftrace's, most of which lose their system. The caller frees it.
 */
char *ftrace_event_name(const char *system, const char *name);

static inline bool is_lttng(const struct source *source)
{
	return source->tracer && g_str_has_prefix(source->tracer, "lttng");
}

static inline bool is_userspace(const struct source *source)
{
	return source->tracer && g_str_has_prefix(source->tracer, "lttng-ust");
}

/* Whether a thread of this name is one that a tracer starts inside the traced program. */
static inline bool is_tracer_helper(const char *comm)
{
	return g_str_has_suffix(comm, "-ust");
}

/* Whether the class is of a provider whose function returns do not say what they return from. */
static inline bool has_bare_returns(const struct event_class *class)
{
	return strstr(class->name, "_fast:");
}
