#include "tests/bench/browsing.h"

#include "tests/bench/pty.h"

#define FRAME_SILENCE (80 * MILLISECOND)
#define QUERY_SILENCE (400 * MILLISECOND)
#define MAX_DEPTH 40
#define KEYS_PER_DEPTH 6

/* The chart's label, then one of the bars ▁ to ▇. The progress bar has only █ and ░. */
#define CHART "CPUs busy.*?\\xe2\\x96[\\x81-\\x87]"

/* A store that is still growing has none. */
#define VERDICT "problem"

static struct pty start(const struct subject *subject)
{
	return pty_start((const char *[]){ subject->ttop, subject->trace, NULL });
}

static struct pty start_settled(const struct subject *subject)
{
	struct pty pty = start(subject);

	pty_await(&pty, VERDICT);
	pty_send(&pty, "2");
	pty_settle(&pty, QUERY_SILENCE);
	return pty;
}

static void quit(struct subject *subject, struct pty *pty)
{
	int64_t peak = pty_finish(pty, "q");

	subject->peak = MAX(subject->peak, peak);
}

static int64_t time_until(struct subject *subject, const char *pattern)
{
	struct pty pty = start(subject);
	int64_t time = pty_await(&pty, pattern);

	quit(subject, &pty);
	return time;
}

int64_t time_first_screen(struct subject *subject)
{
	return time_until(subject, CHART);
}

int64_t time_end(struct subject *subject)
{
	return time_until(subject, VERDICT);
}

/* False if the key changed nothing. */
static bool press(struct pty *pty, char key, GArray *times)
{
	pty_send(pty, (const char[]){ key, '\0' });
	int64_t time = pty_settle(pty, FRAME_SILENCE);

	if (time != NONE)
		g_array_append_val(times, time);
	return time != NONE;
}

/* Pans, and moves the cursor and the row. The last two keys are page down and page up. */
static void wander(struct pty *pty, GRand *random, GArray *times)
{
	static const char keys[] = "aaddhl,.jjk\006\002";

	for (int i = 0; i < KEYS_PER_DEPTH; i++)
		press(pty, keys[g_rand_int_range(random, 0, sizeof keys - 1)], times);
}

void time_keys(struct subject *subject, GArray *times)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct pty pty = start_settled(subject);

	press(&pty, 'f', times);
	for (const char *zoom = "ws"; *zoom; zoom++)
		for (int depth = 0; depth < MAX_DEPTH && press(&pty, *zoom, times); depth++)
			wander(&pty, random, times);
	quit(subject, &pty);
}

int64_t time_table(struct subject *subject, const char *name)
{
	g_autofree char *command = g_strconcat(":table ", name, NULL);
	struct pty pty = start_settled(subject);

	pty_send(&pty, command);
	pty_settle(&pty, QUERY_SILENCE);
	pty_send(&pty, "\r");
	int64_t time = pty_settle(&pty, QUERY_SILENCE);
	bool is_shown = time != NONE && !strstr(pty.output->str, "no table is called");

	quit(subject, &pty);
	if (!is_shown)
		die("ttop shows no table for '%s'", name);
	return time;
}
