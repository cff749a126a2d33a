#include "record/ftrace/event_trigger.h"

#include "base/error.h"
#include "record/ftrace/instance.h"
#include "record/ftrace/selection.h"
#include "record/held_signals.h"

#include <unistd.h>

#define BUFFER_KIB "8"
/* The kernel never drops a thread from a histogram, so a full one would miss new threads. */
#define CLEAR_PERIOD (30 * SECOND)
#define WAKE_HISTOGRAM "hist:keys=pid:woken=common_timestamp.usecs:size=16384"

struct event_trigger {
	struct instance *instance;
	int lines;
	int64_t clear_at; /* or 0 if it has no histogram */
};

static struct event_trigger *open_trigger(bool is_dry, GError **error)
{
	struct instance *instance = instance_open(is_dry, error);

	if (!instance)
		return NULL;
	instance_set(instance, "buffer_size_kb", BUFFER_KIB, NULL);
	instance_set(instance, "options/overwrite", "0", NULL);
	instance_set(instance, "options/irq-info", "0", NULL);
	return g_memdup2(
		&(struct event_trigger){ instance, instance_open_file(instance, "trace_pipe") },
		sizeof(struct event_trigger));
}

static bool arm(struct event_trigger *trigger, const char *event, const char *filter,
		GError **error)
{
	if (filter && !instance_set_event(trigger->instance, event, "filter", filter))
		return fail(error, ERROR_USAGE, "the kernel refuses the filter '%s' for %s", filter,
			    event);
	return (instance_set_event(trigger->instance, event, "enable", "1") ||
		fail_errno(error, event)) &&
	       instance_set(trigger->instance, "tracing_on", "1", error);
}

struct event_trigger *event_trigger_new(const char *name, const char *filter, bool is_dry,
					GError **error)
{
	struct event_trigger *trigger = open_trigger(is_dry, error);

	if (!trigger)
		return NULL;

	g_autofree char *available = instance_read_top(trigger->instance, "available_events");
	g_autofree char *event = tracepoint_named(available, name);

	if (event ? arm(trigger, event, filter, error)
		  : fail(error, ERROR_UNSUPPORTED, "this kernel has no event %s", name))
		return trigger;
	event_trigger_free(trigger);
	return NULL;
}

/*
 * A thread can be woken while it still runs. The histogram on prev_pid uses up the time of such a
 * wake-up, which would otherwise be measured to the end of the thread's next preemption.
 */
static bool measure_latency(struct instance *instance, const char *event)
{
	g_autofree char *definition = g_strdup_printf("s:%s pid_t pid; u64 latency_us", event);
	g_autofree char *measure =
		g_strdup_printf("hist:keys=next_pid:waited=common_timestamp.usecs-$woken:size=16384"
				":onmatch(sched.sched_waking).%s(next_pid,$waited)",
				event);

	return instance_define(instance, definition) &&
	       instance_set_event(instance, "sched:sched_waking", "trigger", WAKE_HISTOGRAM) &&
	       instance_set_event(instance, "sched:sched_switch", "trigger",
				  "hist:keys=prev_pid:ran=common_timestamp.usecs-$woken") &&
	       instance_set_event(instance, "sched:sched_switch", "trigger", measure);
}

struct event_trigger *event_trigger_for_latency(int64_t limit, GError **error)
{
	struct event_trigger *trigger = open_trigger(false, error);

	if (!trigger)
		return NULL;

	g_autofree char *name = g_strconcat(instance_name(trigger->instance), "_wakeup", NULL);
	g_autofree char *event = g_strconcat("synthetic:", name, NULL);
	g_autofree char *filter = g_strdup_printf("latency_us > %" PRId64, limit / MICROSECOND);

	trigger->clear_at = monotonic_now() + CLEAR_PERIOD;
	if (measure_latency(trigger->instance, name)
		    ? arm(trigger, event, filter, error)
		    : fail(error, ERROR_UNSUPPORTED, "this kernel lacks CONFIG_HIST_TRIGGERS"))
		return trigger;
	event_trigger_free(trigger);
	return NULL;
}

void event_trigger_free(struct event_trigger *trigger)
{
	if (!trigger)
		return;
	if (trigger->lines >= 0)
		close(trigger->lines);
	instance_close(trigger->instance);
	g_free(trigger);
}

char *event_trigger_poll(struct event_trigger *trigger)
{
	char text[1024];
	ssize_t len = read(trigger->lines, text, sizeof text - 1);

	if (trigger->clear_at && monotonic_now() > trigger->clear_at) {
		instance_set_event(trigger->instance, "sched:sched_waking", "trigger",
				   WAKE_HISTOGRAM ":clear");
		trigger->clear_at = monotonic_now() + CLEAR_PERIOD;
	}
	if (len <= 0)
		return NULL;
	text[len] = '\0';

	char *line = g_strstrip(g_strndup(text, strcspn(text, "\n")));

	/* The later lines are of the same trouble. An event that never stops fills them again. */
	for (int left = 64; left && read(trigger->lines, text, sizeof text) > 0; left--)
		continue;
	return line;
}
