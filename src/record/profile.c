#include "record/profile.h"

#include "base/error.h"
#include "record/assets.h"

static GPtrArray *new_words(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

static void free_channel(void *data)
{
	struct channel *channel = data;

	g_free(channel->name);
	g_free(channel->buffer);
	g_ptr_array_unref(channel->events);
	g_ptr_array_unref(channel->excluded);
	g_ptr_array_unref(channel->contexts);
	g_ptr_array_unref(channel->optional_contexts);
	g_free(channel);
}

struct profile *profile_new(const char *cause_events)
{
	struct profile *profile = g_new(struct profile, 1);

	*profile = (struct profile){ g_ptr_array_new_with_free_func(free_channel), new_words(),
				     new_words(), cause_events };
	return profile;
}

void profile_free(struct profile *profile)
{
	g_ptr_array_unref(profile->channels);
	g_ptr_array_unref(profile->preloads);
	g_ptr_array_unref(profile->files);
	g_free(profile);
}

/* Returns whether the word is new. */
static bool add_word(GPtrArray *words, const char *word)
{
	if (!*word || g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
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

static struct channel *find_or_add_channel(struct profile *profile, const char *name,
					   bool is_kernel)
{
	struct channel *channel;

	for (guint i = 0; i < profile->channels->len; i++) {
		channel = profile->channels->pdata[i];
		if (channel->is_kernel == is_kernel && g_str_equal(channel->name, name))
			return channel;
	}
	channel = g_new(struct channel, 1);
	*channel = (struct channel){ .name = g_strdup(name),
				     .is_kernel = is_kernel,
				     .events = new_words(),
				     .excluded = new_words(),
				     .contexts = new_words(),
				     .optional_contexts = new_words() };
	g_ptr_array_add(profile->channels, channel);
	return channel;
}

static void take_events(struct profile *profile, struct channel *channel, const char *text)
{
	add_words(channel->events, text);
	for (guint i = 0; i < profile->channels->len; i++) {
		struct channel *other = profile->channels->pdata[i];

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

/* Adds those that none of the channel's wildcards covers. */
static void add_cause_events(const struct profile *profile, struct channel *channel)
{
	g_auto(GStrv) names = g_strsplit(profile->cause_events, " ", -1);

	for (char **name = names; *name; name++)
		if (!g_ptr_array_find_with_equal_func(channel->events, *name, fits_pattern, NULL))
			add_word(channel->events, *name);
}

/* Returns whether the setting makes sense. */
static bool set_channel(struct profile *profile, const char *group, const char *key,
			const char *value)
{
	bool is_kernel = g_str_has_prefix(group, "kernel ");

	if (!is_kernel && !g_str_has_prefix(group, "userspace "))
		return false;
	struct channel *channel = find_or_add_channel(profile, strchr(group, ' ') + 1, is_kernel);

	if (g_str_equal(key, "events")) {
		take_events(profile, channel, value);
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

static char *find_file(const char *name, GError **error)
{
	if (strchr(name, '/'))
		return g_canonicalize_filename(name, NULL);
	g_autofree char *folder = assets_data("");
	g_autofree char *path = g_strconcat(folder, "/", name, ".ini", NULL);

	if (g_file_test(path, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&path);
	fail(error, ERROR_USAGE,
	     "no profile '%s' in %s; use default, heap, functions, irq-off or a path", name,
	     folder);
	return NULL;
}

bool profile_add(struct profile *profile, const char *name, GError **error)
{
	g_autofree char *path = find_file(name, error);
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_autoptr(GError) cause = NULL;

	if (!path)
		return false;
	if (!add_word(profile->files, path))
		return true;
	if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &cause))
		return fail(error, ERROR_FAILED, "%s: %s", path, cause->message);
	g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);

	for (char **group = groups; *group; group++)
		if (!read_group(profile, file, path, *group, error))
			return false;
	return true;
}
