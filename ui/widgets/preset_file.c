/* The user's presets: one section for each in presets.ini, in the configuration folder. */
#include "base/error.h"
#include "ui/widgets/preset.h"

static const struct {
	const char *key;
	size_t offset;
} keys[] = {
	{ "table", offsetof(struct preset, table) },
	{ "sql", offsetof(struct preset, sql) },
	{ "where", offsetof(struct preset, where) },
	{ "group", offsetof(struct preset, group) },
	{ "sort", offsetof(struct preset, sort) },
	{ "measure", offsetof(struct preset, measure) },
	{ "columns", offsetof(struct preset, columns) },
	{ "chart", offsetof(struct preset, chart) },
};

static const char **text_at(struct preset *preset, size_t key)
{
	return (const char **)(void *)((char *)preset + keys[key].offset);
}

struct preset preset_keep(struct preset preset)
{
	preset.name = g_intern_string(preset.name);
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		*text_at(&preset, i) = g_intern_string(*text_at(&preset, i));
	return preset;
}

static char *file_path(void)
{
	return g_build_filename(g_get_user_config_dir(), "ttop", "presets.ini", NULL);
}

/* Editors on Windows may save it as UTF-16, or with a mark at the start. */
static char *read_text(const char *path, GError **error)
{
	g_autofree char *data = NULL;
	size_t len;

	if (!g_file_get_contents(path, &data, &len, error))
		return NULL;
	if (g_str_has_prefix(data, "\xff\xfe") || g_str_has_prefix(data, "\xfe\xff"))
		return g_convert(data, (gssize)len, "UTF-8", "UTF-16", NULL, NULL, error);
	return g_strdup(data + (g_str_has_prefix(data, "\xef\xbb\xbf") ? 3 : 0));
}

static GKeyFile *read_file(const char *path, GError **error)
{
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_autoptr(GError) cause = NULL;
	g_autofree char *text =
		g_file_test(path, G_FILE_TEST_EXISTS) ? read_text(path, &cause) : g_strdup("");

	if (text &&
	    g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_KEEP_COMMENTS, &cause))
		return g_steal_pointer(&file);
	fail(error, ERROR_FAILED, "%s: %s", path, cause ? cause->message : "cannot be read");
	return NULL;
}

GArray *presets_load(GError **error)
{
	g_autofree char *path = file_path();
	g_autoptr(GKeyFile) file = read_file(path, error);

	if (!file)
		return NULL;
	g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
	GArray *presets = g_array_new(FALSE, FALSE, sizeof(struct preset));

	for (char **name = names; *name; name++) {
		struct preset preset = { g_intern_string(*name), "Saved by you" };

		for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
			g_autofree char *text =
				g_key_file_get_string(file, *name, keys[i].key, NULL);

			*text_at(&preset, i) =
				text && *g_strstrip(text) ? g_intern_string(text) : NULL;
		}
		preset.table = preset.table || preset.sql ? preset.table : "";
		g_array_append_val(presets, preset);
	}
	return presets;
}

bool preset_save(const struct preset *preset, GError **error)
{
	g_autofree char *path = file_path();
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *target = realpath(path, NULL);
	g_autoptr(GKeyFile) file = read_file(path, error);
	struct preset own = *preset;

	if (!file)
		return false;
	if (!*own.name || strpbrk(own.name, "[]"))
		return fail(error, ERROR_USAGE, "give the preset a name, without brackets");
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (*text_at(&own, i))
			g_key_file_set_string(file, own.name, keys[i].key, *text_at(&own, i));
		else
			g_key_file_remove_key(file, own.name, keys[i].key, NULL);
	if (g_mkdir_with_parents(folder, 0700) != 0)
		return fail_errno(error, folder);
	return g_key_file_save_to_file(file, target ? target : path, error);
}
