#include "causes/setup.h"

#include "analysis/figures.h"
#include "analysis/thresholds.h"
#include "model/tracker.h"

static int64_t lowered(int64_t floor, int64_t threshold)
{
	return threshold == NONE ? floor : MIN(floor, threshold);
}

static struct floors choose_floors(void)
{
	struct floors floors = USUAL_FLOORS;

	floors.delay = lowered(floors.delay, thresholds.late_wakeup);
	floors.delay = lowered(floors.delay, thresholds.real_time);
	floors.delay = lowered(floors.delay, thresholds.ready_while_idle);
	floors.preemption = lowered(floors.preemption, thresholds.ready_while_idle);
	floors.disk_sleep = lowered(floors.disk_sleep, thresholds.disk_sleep);
	return floors;
}

const struct model_setup *causes_setup(void)
{
	static struct model_setup setup;

	setup.floors = choose_floors();

	uint64_t digest = hash_bytes(0, &setup.floors, sizeof setup.floors);

	for (uint8_t id = 1; id <= cause_count; id++) {
		const struct cause *cause = causes[id];
		const char *name = cause_names[id - 1];

		setup.causes[id] =
			(struct cause_setup){ cause->tracker, cause->needs,
					      lowered(cause->floor, cause_threshold(id)) };
		digest = hash_step(hash_bytes(digest, name, strlen(name)),
				   (uint64_t)setup.causes[id].floor);
	}
	setup.conclude = figures_save;
	setup.digest = (int64_t)(digest >> 1);
	return &setup;
}

/* Events of these systems come with syscalls=true, or are not the kernel's. */
#define OTHER_SYSTEMS "syscalls: raw_syscalls: state_dump: user: probe: ttop: sysak: ftrace:"

static void add_event(GString *events, struct slice event, bool is_for_lttng)
{
	g_autofree char *wanted = slice_dup(event);

	if (!strchr(wanted, ':') || starts_with_word(wanted, OTHER_SYSTEMS))
		return;

	g_autofree char *name = lttng_event_name(wanted);

	if (is_for_lttng == (name != NULL))
		g_string_append_printf(events, "%s%s", events->len ? " " : "",
				       name ? name : wanted);
}

static char *list_events(bool is_for_lttng)
{
	GString *events = g_string_new(NULL);

	for (uint8_t id = 1; id <= cause_count; id++) {
		const struct cause *cause = causes[id];
		const char *needs = cause->needs;

		if (cause->profile)
			continue;
		for (struct slice word; next_word(&needs, &word);)
			add_event(events, word, is_for_lttng);
		for (const struct handler *handler = cause->tracker ? cause->tracker->handlers
								    : NULL;
		     handler && handler->event; handler++)
			add_event(events, slice_of(handler->event), is_for_lttng);
	}
	return g_string_free(events, FALSE);
}

char *causes_lttng_events(void)
{
	return list_events(true);
}

char *causes_other_tracepoints(void)
{
	return list_events(false);
}
