/* The user's presets: one section for each in presets.ini, in the configuration folder. */
#include "base/error.h"
#include "base/ini.h"
#include "ui/table/preset.h"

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

GArray *presets_load(GError **error)
{
	g_autofree char *path = file_path();
	g_autoptr(GKeyFile) file = ini_read(path, error);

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
	g_autoptr(GKeyFile) file = ini_read(path, error);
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
	return ini_write(file, path, G_FILE_SET_CONTENTS_CONSISTENT, error);
}
