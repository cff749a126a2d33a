#include "record/lttng/tracing.h"

#include "base/error.h"
#include "base/text.h"

#include <unistd.h>

static const char *domain_of(const struct profile_channel *channel)
{
	return channel->is_kernel ? "--kernel" : "--userspace";
}

static char *join(const char *prefix, const GPtrArray *words)
{
	GString *text = g_string_new(prefix);

	for (guint i = 0; i < words->len; i++)
		g_string_append_printf(text, "%s%s", i ? "," : "", (char *)words->pdata[i]);
	return g_string_free(text, FALSE);
}

static bool add_channel(const struct tracing *tracing, const struct profile_channel *channel,
			GError **error)
{
	return LTTNG(tracing->lttng, error, "enable-channel", domain_of(channel), "-s",
		     tracing->name, channel->name, "--num-subbuf=4",
		     channel->buffer ? "--subbuf-size" : NULL, channel->buffer);
}

/* Runs an lttng command on a channel. `second` may be NULL. */
static bool on_channel(const struct tracing *tracing, const struct profile_channel *channel,
		       const char *verb, const char *first, const char *second, GError **error)
{
	return LTTNG(tracing->lttng, error, verb, domain_of(channel), "-s", tracing->name, "-c",
		     channel->name, first, second);
}

static bool add_events(const struct tracing *tracing, const struct profile_channel *channel,
		       GError **error)
{
	if (channel->has_syscalls &&
	    !on_channel(tracing, channel, "enable-event", "--syscall", "--all", error))
		return false;
	/* lttng takes exclusions only with a pattern that covers them, and "*" covers all. */
	if (g_ptr_array_find_with_equal_func(channel->events, "*", g_str_equal, NULL)) {
		g_autofree char *excluded = join("--exclude=", channel->excluded);

		return on_channel(tracing, channel, "enable-event", "*",
				  channel->excluded->len ? excluded : NULL, error);
	}
	g_autofree char *events = join("", channel->events);

	return !*events || on_channel(tracing, channel, "enable-event", events, NULL, error);
}

static bool add_contexts(const struct tracing *tracing, const struct profile_channel *channel,
			 GError **error)
{
	for (guint i = 0; i < channel->contexts->len; i++)
		if (!on_channel(tracing, channel, "add-context", "-t", channel->contexts->pdata[i],
				error))
			return false;
	for (guint i = 0; i < channel->optional_contexts->len; i++) {
		const char *context = channel->optional_contexts->pdata[i];
		g_autoptr(GError) cause = NULL;

		if (!on_channel(tracing, channel, "add-context", "-t", context, &cause))
			complain("recording without %s: %s", context, cause->message);
	}
	return true;
}

static bool is_listed(char **lines, const char *pattern)
{
	g_autofree char *line_pattern = g_strconcat(pattern, " (*", NULL);

	for (char **line = lines; *line; line++)
		if (g_pattern_match_simple(line_pattern, g_strchug(*line)))
			return true;
	return false;
}

/* lttng accepts the name of an event that does not exist, in case its module is loaded later. */
static void list_missing(const struct tracing *tracing, const struct profile *profile)
{
	g_autofree char *listing = lttng_list_kernel(tracing->lttng);
	g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
	g_autoptr(GPtrArray) missing = g_ptr_array_new();

	for (guint i = 0; *lines && i < profile->channels->len; i++) {
		const struct profile_channel *channel = profile->channels->pdata[i];

		for (guint j = 0; channel->is_kernel && j < channel->events->len; j++) {
			char *event = channel->events->pdata[j];

			if (!is_listed(lines, event) &&
			    !patterns_match(channel->optional_events, event))
				g_ptr_array_add(missing, event);
		}
	}
	complain_of_missing("LTTng on this kernel", missing);
}

static bool add_channels(struct tracing *tracing, const struct profile *profile, bool wants_kernel,
			 GError **error)
{

	for (guint i = 0; i < profile->channels->len; i++) {
		const struct profile_channel *channel = profile->channels->pdata[i];
		g_autoptr(GError) cause = NULL;

		if (channel->is_kernel && !wants_kernel)
			continue;
		if (add_channel(tracing, channel, &cause)) {
			tracing->has_kernel |= channel->is_kernel;
			if (!add_events(tracing, channel, error) ||
			    !add_contexts(tracing, channel, error))
				return false;
		} else if (channel->is_kernel && !tracing->has_kernel) {
			tracing->kernel_failure = g_steal_pointer(&cause);
			wants_kernel = false;
		} else {
			return fail(error, ERROR_FAILED, "%s", cause->message);
		}
	}
	return true;
}

/* Triggers know a syscall by its bare name, so *event may lose its prefix. */
static const char *trigger_type(const char **event)
{
	static const struct {
		const char *prefix, *type;
	} syscalls[] = { { "syscall_entry_", "--type=kernel:syscall:entry" },
			 { "syscall_exit_", "--type=kernel:syscall:exit" } };

	if (strchr(*event, ':'))
		return "--type=user";
	for (size_t i = 0; i < G_N_ELEMENTS(syscalls); i++)
		if (g_str_has_prefix(*event, syscalls[i].prefix)) {
			*event += strlen(syscalls[i].prefix);
			return syscalls[i].type;
		}
	return "--type=kernel";
}

/* The trigger fires only once, since a frequent event would fill the disk with snapshots. */
bool tracing_add_trigger(struct tracing *tracing, GError **error)
{
	const char *event = tracing->request->trigger;

	if (!strchr(event, ':') && !tracing->has_kernel)
		return fail(error, ERROR_FAILED, "--trigger %s needs the kernel tracer", event);
	const char *type = trigger_type(&event);

	tracing->has_trigger =
		LTTNG(tracing->lttng, error, "add-trigger", "--name", tracing->name,
		      "--condition=event-rule-matches", type, "--name", event,
		      "--action=snapshot-session", tracing->name, "--rate-policy=once-after:1");
	return tracing->has_trigger;
}

bool tracing_start(struct tracing *tracing, const struct profile *profile, bool wants_kernel,
		   GError **error)
{
	const struct request *request = tracing->request;

	g_snprintf(tracing->name, sizeof(tracing->name), "ttop-%d-%08x", getpid(), g_random_int());
	tracing->exists = LTTNG(tracing->lttng, error, "create", tracing->name, "--output",
				request->folder, request->is_snapshot ? "--snapshot" : NULL);
	if (!tracing->exists || !add_channels(tracing, profile, wants_kernel, error))
		return false;
	if (tracing->has_kernel)
		list_missing(tracing, profile);
	tracing->is_started = LTTNG(tracing->lttng, error, "start", tracing->name);
	return tracing->is_started;
}

bool tracing_snapshot(const struct tracing *tracing, const char *folder, GError **error)
{
	if (folder)
		LTTNG(tracing->lttng, NULL, "regenerate", "statedump", "-s", tracing->name);
	return LTTNG(tracing->lttng, error, "snapshot", "record", "-s", tracing->name, folder);
}

bool tracing_finish(struct tracing *tracing, GError **error)
{
	bool good = true;

	if (tracing->has_trigger)
		good = LTTNG(tracing->lttng, error, "remove-trigger", tracing->name);
	if (tracing->is_started) {
		good = LTTNG(tracing->lttng, error, "stop", tracing->name) && good;
		if (tracing->request->is_snapshot && !tracing->request->is_watch)
			good = tracing_snapshot(tracing, NULL, error) && good;
	}
	if (tracing->exists)
		good = LTTNG(tracing->lttng, error, "destroy", tracing->name) && good;
	g_clear_error(&tracing->kernel_failure);
	tracing->exists = tracing->has_trigger = tracing->is_started = false;
	return good;
}
