/* Triggers on the kernel's events: a crash, a late wake-up, or any that the user names. */
#include "base/units.h"
#include "record/ftrace/event_trigger.h"
#include "record/watch/trigger.h"

#include <signal.h>

/* A handler of 0 is the default action, which for these signals ends the process. */
static void *start_crash(const char *name G_GNUC_UNUSED, const char *argument G_GNUC_UNUSED,
			 GError **error)
{
	g_autofree char *filter =
		g_strdup_printf("sa_handler == 0 && (sig == %d || sig == %d || sig == %d || sig == "
				"%d || sig == %d || sig == %d || sig == %d)",
				SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGSYS, SIGTRAP);

	return event_trigger_new("signal:signal_deliver", filter, false, error);
}

static void *start_latency(const char *name G_GNUC_UNUSED, const char *argument, GError **error)
{
	int64_t limit;

	return parse_duration(argument, &limit, error) ? event_trigger_for_latency(limit, error)
						       : NULL;
}

static void *start_event(const char *name G_GNUC_UNUSED, const char *argument, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(argument, " if ", 2);

	return event_trigger_new(parts[0], parts[1], false, error);
}

static char *poll_event(void *state, int64_t now G_GNUC_UNUSED)
{
	return event_trigger_poll(state);
}

static void stop(void *state)
{
	event_trigger_free(state);
}

const struct trigger_kind trigger_crash = { "crash", NULL, start_crash, poll_event, stop };
const struct trigger_kind trigger_latency = { "latency", "TIME", start_latency, poll_event, stop };
const struct trigger_kind trigger_event = { "event", "NAME[ if FILTER]", start_event, poll_event,
					    stop };
