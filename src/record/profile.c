#include "record/profile.h"

#include "base/error.h"
#include "base/text.h"
#include "record/assets.h"

static GPtrArray *new_words(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

static void free_channel(void *data)
{
	struct profile_channel *channel = data;

	g_free(channel->name);
	g_free(channel->buffer);
	g_ptr_array_unref(channel->events);
	g_ptr_array_unref(channel->excluded);
	g_ptr_array_unref(channel->contexts);
	g_ptr_array_unref(channel->optional_contexts);
	g_ptr_array_unref(channel->optional_events);
	g_ptr_array_unref(channel->tracepoints);
	g_ptr_array_unref(channel->skipped_tracepoints);
	g_free(channel);
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	g_ptr_array_unref(profile->channels);
	g_ptr_array_unref(profile->preloads);
	g_ptr_array_unref(profile->files);
	g_free(profile);
}

/* Returns whether the word is new. */
static bool add_word(GPtrArray *words, const char *word)
{
	if (!*word || has_string(words, word))
		return false;
	g_ptr_array_add(words, g_strdup(word));
	return true;
}

static void add_words(GPtrArray *words, const char *text)
{
	g_auto(GStrv) parts = g_strsplit_set(text, " \t,", -1);

	for (char **part = parts; *part; part++)
		add_word(words, *part);
}

static struct profile_channel *find_or_add_channel(struct profile *profile, const char *name,
						   bool is_kernel)
{
	struct profile_channel *channel;

	for (guint i = 0; i < profile->channels->len; i++) {
		channel = profile->channels->pdata[i];
		if (channel->is_kernel == is_kernel && g_str_equal(channel->name, name))
			return channel;
	}
	channel = g_new(struct profile_channel, 1);
	*channel = (struct profile_channel){ .name = g_strdup(name),
					     .is_kernel = is_kernel,
					     .events = new_words(),
					     .excluded = new_words(),
					     .contexts = new_words(),
					     .optional_contexts = new_words(),
					     .optional_events = new_words(),
					     .tracepoints = new_words(),
					     .skipped_tracepoints = new_words() };
	g_ptr_array_add(profile->channels, channel);
	return channel;
}

static void take_events(struct profile *profile, struct profile_channel *channel, const char *text)
{
	add_words(channel->events, text);
	for (guint i = 0; i < profile->channels->len; i++) {
		struct profile_channel *other = profile->channels->pdata[i];

		if (other == channel || other->is_kernel != channel->is_kernel)
			continue;
		for (guint j = 0, at; j < channel->events->len; j++)
			if (g_ptr_array_find_with_equal_func(
				    other->events, channel->events->pdata[j], g_str_equal, &at))
				g_ptr_array_remove_index(other->events, at);
	}
}

static gboolean fits_pattern(const void *pattern, const void *name)
{
	return g_pattern_match_simple(pattern, name);
}

bool patterns_match(const GPtrArray *patterns, const char *name)
{
	return g_ptr_array_find_with_equal_func((GPtrArray *)patterns, name, fits_pattern, NULL);
}

void complain_of_missing(const char *tracer, const GPtrArray *names)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < names->len; i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
	if (names->len)
		complain("recording without what %s lacks: %s", tracer, list->str);
}

/* Adds those that none of the channel's wildcards covers. */
static void add_cause_events(const struct profile *profile, struct profile_channel *channel)
{
	g_auto(GStrv) names = g_strsplit(profile->causes.events, " ", -1);

	for (char **name = names; *name; name++)
		if (!patterns_match(channel->events, *name))
			add_word(channel->events, *name);
	add_words(channel->tracepoints, profile->causes.tracepoints);
}

/* Returns whether the setting makes sense. */
static bool set_channel(struct profile *profile, const char *group, const char *key,
			const char *value)
{
	bool is_kernel = g_str_has_prefix(group, "kernel ");

	if (!is_kernel && !g_str_has_prefix(group, "userspace "))
		return false;
	struct profile_channel *channel =
		find_or_add_channel(profile, strchr(group, ' ') + 1, is_kernel);

	if (g_str_equal(key, "events")) {
		take_events(profile, channel, value);
	} else if (g_str_equal(key, "optional-events") && is_kernel) {
		take_events(profile, channel, value);
		add_words(channel->optional_events, value);
	} else if (g_str_equal(key, "tracepoints") && is_kernel) {
		add_words(channel->tracepoints, value);
	} else if (g_str_equal(key, "skip-tracepoints") && is_kernel) {
		add_words(channel->skipped_tracepoints, value);
	} else if (g_str_equal(key, "exclude") && !is_kernel) {
		add_words(channel->excluded, value);
	} else if (g_str_equal(key, "contexts")) {
		add_words(channel->contexts, value);
	} else if (g_str_equal(key, "optional-contexts")) {
		add_words(channel->optional_contexts, value);
	} else if (g_str_equal(key, "buffer")) {
		g_free(channel->buffer);
		channel->buffer = g_strdup(value);
	} else if (g_str_equal(key, "causes") && is_kernel) {
		if (g_str_equal(value, "true"))
			add_cause_events(profile, channel);
		return g_str_equal(value, "true") || g_str_equal(value, "false");
	} else if (g_str_equal(key, "syscalls") && is_kernel) {
		channel->has_syscalls = g_str_equal(value, "true");
		return channel->has_syscalls || g_str_equal(value, "false");
	} else {
		return false;
	}
	return true;
}

static bool profile_add(struct profile *profile, const char *name, GError **error);

static bool read_group(struct profile *profile, GKeyFile *file, const char *path, const char *group,
		       GError **error)
{
	g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
	bool is_head = g_str_equal(group, "profile");

	for (char **key = keys; *key; key++) {
		g_autofree char *value = g_strstrip(g_key_file_get_value(file, group, *key, NULL));

		if (is_head && g_str_equal(*key, "include")) {
			if (!profile_add(profile, value, error))
				return false;
		} else if (is_head && g_str_equal(*key, "preload")) {
			add_words(profile->preloads, value);
		} else if (!set_channel(profile, group, *key, value)) {
			return fail(error, ERROR_FAILED, "%s: [%s] cannot have %s=%s", path, group,
				    *key, value);
		}
	}
	return true;
}

/* An installed profile comes before the built-in one, so that it can be edited. */
static bool load(GKeyFile *file, const char *path, const char *built_in, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (built_in && !g_file_test(path, G_FILE_TEST_EXISTS))
		g_key_file_load_from_data(file, built_in, strlen(built_in), G_KEY_FILE_NONE,
					  &cause);
	else
		g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &cause);
	return !cause || fail(error, ERROR_FAILED, "%s: %s", path, cause->message);
}

/*
 * A channel that exists is extended. An event that another channel lists under the same name moves,
 * so as to be recorded once.
 */
static bool add_file(struct profile *profile, const char *path, const char *built_in,
		     GError **error)
{
	g_autoptr(GKeyFile) file = g_key_file_new();

	if (!add_word(profile->files, path))
		return true;
	if (!load(file, path, built_in, error))
		return false;
	g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);

	for (char **group = groups; *group; group++)
		if (!read_group(profile, file, path, *group, error))
			return false;
	return true;
}

static bool add_shipped(struct profile *profile, const char *name, GError **error)
{
	g_autofree char *file = g_strconcat(name, ".ini", NULL);
	g_autofree char *path = assets_data(file);
	g_autofree char *folder = g_path_get_dirname(path);

	if (!assets_built_in(file) && !g_file_test(path, G_FILE_TEST_EXISTS))
		return fail(
			error, ERROR_USAGE,
			"no profile '%s' in %s; use default, heap, functions, irq-off or a path",
			name, folder);
	return add_file(profile, path, assets_built_in(file), error);
}

static bool profile_add(struct profile *profile, const char *name, GError **error)
{
	if (!strchr(name, '/'))
		return add_shipped(profile, name, error);

	g_autofree char *path = g_canonicalize_filename(name, NULL);

	return add_file(profile, path, NULL, error);
}

struct profile *profile_for(const struct request *request, GError **error)
{
	g_auto(GStrv) names = g_strsplit(request->profiles, ",", -1);
	struct profile *profile = g_new(struct profile, 1);
	bool good = true;

	*profile = (struct profile){ g_ptr_array_new_with_free_func(free_channel), new_words(),
				     new_words(), request->causes };
	for (char **name = names; good && *name; name++)
		good = profile_add(profile, *name, error);
	if (good && (!request->wants_stacks || add_shipped(profile, "options/stacks", error)) &&
	    (!request->wants_python || add_shipped(profile, "options/python", error)))
		return profile;
	profile_free(profile);
	return NULL;
}
