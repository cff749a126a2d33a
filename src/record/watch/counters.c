/* Triggers on the kernel's counters: pressure stall information, and OOM kills. */
#include "base/error.h"
#include "base/text.h"
#include "record/ftrace/proc.h"
#include "record/held_signals.h"
#include "record/watch/trigger.h"

/* The kernel's own shortest average is over ten seconds, which a short stall hardly moves. */
#define PRESSURE_PERIOD SECOND

struct counter {
	char *path;
	const char *name, *key;
	double limit; /* in percent */
	int64_t value, read_at;
};

static int64_t read_counter(const struct counter *counter)
{
	g_autofree char *text = proc_read("%s", counter->path);
	const char *value = proc_value(text, counter->key);

	return *value ? g_ascii_strtoll(value, NULL, 10) : NONE;
}

static void stop(void *state)
{
	g_free(((struct counter *)state)->path);
	g_free(state);
}

static void *start(struct counter wanted, const char *needs, GError **error)
{
	struct counter *counter = g_memdup2(&wanted, sizeof wanted);

	counter->value = read_counter(counter);
	counter->read_at = monotonic_now();
	if (counter->value != NONE)
		return counter;
	fail(error, ERROR_FAILED, "%s has no such counter; it needs %s", counter->path, needs);
	stop(counter);
	return NULL;
}

/* The file's first total is how long some thread was stalled, in microseconds. */
static void *start_pressure(const char *name, const char *argument, GError **error)
{
	char *rest;
	double limit = g_ascii_strtod(argument, &rest);

	if (!(limit > 0 && limit < 100) || *rest != '%' || (rest[1] && rest[1] != ':')) {
		fail(error, ERROR_USAGE, "the limit is a percentage, such as 20%%");
		return NULL;
	}

	char *path = rest[1] ? g_strdup_printf("%s/%s.pressure", rest + 2, name)
			     : g_strconcat("/proc/pressure/", name, NULL);

	return start((struct counter){ path, g_intern_string(name), "total=", limit },
		     "a kernel with CONFIG_PSI, booted with psi=1", error);
}

static int64_t read_growth(struct counter *counter, int64_t now)
{
	int64_t before = counter->value;

	counter->value = read_counter(counter);
	counter->read_at = now;
	return before == NONE || counter->value == NONE ? 0 : counter->value - before;
}

static char *poll_pressure(void *state, int64_t now)
{
	struct counter *counter = state;
	int64_t period = now - counter->read_at;

	if (period < PRESSURE_PERIOD)
		return NULL;

	double share = 100.0 * (double)read_growth(counter, now) * MICROSECOND / (double)period;

	return share > counter->limit
		       ? g_strdup_printf("%s pressure was %.0f%%", counter->name, MIN(share, 100))
		       : NULL;
}

static void *start_oom(const char *name, const char *argument G_GNUC_UNUSED, GError **error)
{
	return start((struct counter){ g_strdup("/proc/vmstat"), name, "\noom_kill " },
		     "Linux 4.13", error);
}

static char *poll_oom(void *state, int64_t now)
{
	int64_t kills = read_growth(state, now);

	return kills > 0 ? g_strdup_printf("%" PRId64 " OOM kill%s", kills, text_plural(kills))
			 : NULL;
}

#define PRESSURE(name)                                                                             \
	{                                                                                          \
		name, "PERCENT%[:CGROUP_DIR]", start_pressure, poll_pressure, stop, true           \
	}

const struct trigger_kind trigger_cpu = PRESSURE("cpu");
const struct trigger_kind trigger_memory = PRESSURE("memory");
const struct trigger_kind trigger_io = PRESSURE("io");
const struct trigger_kind trigger_oom = { "oom", NULL, start_oom, poll_oom, stop };
