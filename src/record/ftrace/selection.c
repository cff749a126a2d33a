#include "record/ftrace/selection.h"

#include "base/words.h"
#include "dialect/names.h"

#define SUBBUFFERS 4
#define LEAST_BUFFER (1 << 20)

struct choosing {
	struct selection *selection;
	const struct profile_channel *channel;
	char **tracepoints;
	GPtrArray *spellings; /* LTTng's, of each of the tracepoints */
};

static void add_once(GPtrArray *strings, const char *text)
{
	if (!has_string(strings, text))
		g_ptr_array_add(strings, g_strdup(text));
}

static bool wants_stacks(const struct profile_channel *channel)
{
	return has_string(channel->contexts, "callstack-kernel") ||
	       has_string(channel->optional_contexts, "callstack-kernel");
}

/* Syscalls are recorded raw, so a wildcard must not add each of them a second time. */
static bool is_skipped(const struct choosing *choosing, const char *pattern, const char *tracepoint)
{
	return strchr(pattern, '*') && !strchr(pattern, ':') &&
	       (g_str_has_prefix(tracepoint, "syscalls:") ||
		patterns_match(choosing->channel->skipped_tracepoints, tracepoint));
}

static void choose(const struct choosing *choosing, const char *pattern)
{
	struct selection *selection = choosing->selection;
	bool is_found = g_str_has_prefix(pattern, "lttng_statedump") ||
			patterns_match(choosing->channel->optional_events, pattern);

	for (guint i = 0; choosing->tracepoints[i]; i++) {
		const char *tracepoint = choosing->tracepoints[i];

		if (!*tracepoint ||
		    !g_pattern_match_simple(pattern, strchr(pattern, ':')
							     ? tracepoint
							     : choosing->spellings->pdata[i]))
			continue;
		is_found = true;
		if (is_skipped(choosing, pattern, tracepoint))
			continue;
		add_once(selection->events, tracepoint);
		if (wants_stacks(choosing->channel))
			add_once(selection->with_stacks, tracepoint);
	}
	if (!is_found)
		add_once(selection->missing, pattern);
}

/* A size as lttng spells it, such as 256k or 4M. */
static int64_t read_size(const char *text)
{
	char *unit;
	int64_t count = (int64_t)MIN(g_ascii_strtoull(text, &unit, 0), INT32_MAX / SUBBUFFERS);
	const char *units = "kmg", *found = *unit ? strchr(units, g_ascii_tolower(*unit)) : NULL;

	return found ? count << 10 * (found - units + 1) : count;
}

static void choose_for_channel(const struct choosing *choosing)
{
	const struct profile_channel *channel = choosing->channel;
	struct selection *selection = choosing->selection;

	for (guint i = 0; i < channel->events->len; i++)
		choose(choosing, channel->events->pdata[i]);
	for (guint i = 0; i < channel->tracepoints->len; i++)
		choose(choosing, channel->tracepoints->pdata[i]);
	if (channel->has_syscalls)
		choose(choosing, "raw_syscalls:sys_*");
	selection->has_syscalls |= channel->has_syscalls;
	if (channel->buffer)
		selection->buffer = MAX(selection->buffer, SUBBUFFERS * read_size(channel->buffer));
	if (has_string(channel->contexts, "callstack-user") ||
	    has_string(channel->optional_contexts, "callstack-user"))
		add_once(selection->missing, "callstack-user");
}

void selection_init(struct selection *selection, const struct profile *profile,
		    const char *available)
{
	g_auto(GStrv) tracepoints = g_strsplit(available, "\n", -1);
	g_autoptr(GPtrArray) spellings = g_ptr_array_new_with_free_func(g_free);

	*selection = (struct selection){ g_ptr_array_new_with_free_func(g_free),
					 g_ptr_array_new_with_free_func(g_free),
					 g_ptr_array_new_with_free_func(g_free),
					 .buffer = LEAST_BUFFER };
	for (char **tracepoint = tracepoints; *tracepoint; tracepoint++)
		g_ptr_array_add(spellings, lttng_spelling(*tracepoint));
	for (guint i = 0; i < profile->channels->len; i++) {
		struct choosing choosing = { selection, profile->channels->pdata[i], tracepoints,
					     spellings };

		if (choosing.channel->is_kernel)
			choose_for_channel(&choosing);
	}
}

void selection_clear(struct selection *selection)
{
	g_clear_pointer(&selection->events, g_ptr_array_unref);
	g_clear_pointer(&selection->with_stacks, g_ptr_array_unref);
	g_clear_pointer(&selection->missing, g_ptr_array_unref);
}

char *tracepoint_named(const char *available, const char *name)
{
	g_auto(GStrv) tracepoints = g_strsplit(available, "\n", -1);

	for (char **tracepoint = tracepoints; *tracepoint; tracepoint++) {
		g_autofree char *spelling = lttng_spelling(*tracepoint);
		const char *colon = strchr(*tracepoint, ':');

		if (colon && (g_str_equal(name, *tracepoint) || g_str_equal(name, colon + 1) ||
			      g_str_equal(name, spelling)))
			return g_strdup(*tracepoint);
	}
	return NULL;
}
