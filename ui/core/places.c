#include "ui/core/places.h"

#include "base/ini.h"
#include "query/threads.h"

#define LAST "last"

static const struct {
	const char *key;
	size_t offset;
} times[] = {
	{ "cursor", offsetof(struct place, cursor) },
	{ "from", offsetof(struct place, view.from) },
	{ "to", offsetof(struct place, view.to) },
	{ "selection_from", offsetof(struct place, selection.from) },
	{ "selection_to", offsetof(struct place, selection.to) },
};

static int64_t *time_at(struct place *place, size_t key)
{
	return (int64_t *)(void *)((char *)place + times[key].offset);
}

static const struct source_row *source_at(const struct ui_state *ui, int64_t id)
{
	return catalog_row(ui_catalog(ui), ROWS_SOURCES, id);
}

/* The source under which places are kept: the first kernel trace, if there is one. */
static const struct source_row *anchor_of(const struct ui_state *ui)
{
	const struct source_row *source;

	for (int64_t id = 0; (source = source_at(ui, id)); id++)
		if (source->is_kernel)
			return source;
	return source_at(ui, 0);
}

/* The UUID comes from the trace and may hold any text, so the file is named by its hash. */
static char *path_of(const struct ui_state *ui, const struct source_row *source, const char *kind)
{
	const char *identity =
		source ? store_string_or(ui->store, source->uuid ? source->uuid : source->path, "")
		       : "";
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

	return g_strdup_printf("%s/ttop/%.32s.%s", g_get_user_state_dir(), hash, kind);
}

/* What to add to a time near `ts` to get the source's raw clock time. */
static int64_t raw_shift(const struct ui_state *ui, const struct source_row *source, int64_t ts)
{
	const struct catalog *catalog = ui_catalog(ui);
	const struct host_row *host =
		source ? catalog_row(catalog, ROWS_HOSTS, source->host) : NULL;

	if (!host)
		return catalog->trace.start;

	int64_t fitted = wrapping_add(host->offset,
				      (int64_t)((double)host->drift / DRIFT_PARTS * (double)ts));

	return wrapping_sub(wrapping_sub(catalog->trace.start, source->clock_offset), fitted);
}

static void put_place(const struct ui_state *ui, GKeyFile *file, const char *group)
{
	const struct catalog *catalog = ui_catalog(ui);
	const struct thread_entry *thread = catalog_thread(catalog, ui->place.thread);
	const struct host_row *host =
		thread ? catalog_row(catalog, ROWS_HOSTS, thread->host) : NULL;
	struct place place = ui->place;
	int64_t shift = raw_shift(ui, anchor_of(ui), place.cursor);

	for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
		g_key_file_set_int64(file, group, times[i].key,
				     wrapping_add(*time_at(&place, i), shift));
	if (!host)
		return;

	g_autofree char *name = g_utf8_make_valid(store_string_or(ui->store, host->name, ""), -1);

	g_key_file_set_int64(file, group, "tid", thread->tid);
	g_key_file_set_string(file, group, "host", name);
}

/* False if it has no cursor, or one outside the trace. */
static bool get_place(const struct ui_state *ui, const struct source_row *source, GKeyFile *file,
		      const char *group, struct place *place)
{
	g_autofree char *name = g_key_file_get_string(file, group, "host", NULL);
	int64_t raw = g_key_file_get_int64(file, group, "cursor", NULL), host = ANY_HOST;
	int64_t shift = raw_shift(ui, source, wrapping_sub(raw, raw_shift(ui, source, 0)));
	int64_t cursor = wrapping_sub(raw, shift), end = ui_extent(ui).to;

	if (!g_key_file_has_key(file, group, "cursor", NULL) || cursor < 0 || cursor >= end)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
		int64_t ts =
			wrapping_sub(g_key_file_get_int64(file, group, times[i].key, NULL), shift);

		*time_at(place, i) = CLAMP(ts, 0, end);
	}

	const struct thread_entry *thread =
		name && resolve_host(ui->store, name, &host, NULL)
			? resolve_thread(ui->store, host,
					 g_key_file_get_int64(file, group, "tid", NULL), cursor,
					 NULL)
			: NULL;

	place->thread = thread ? thread->id : 0;
	return true;
}

static void bookmark_clear(void *bookmark)
{
	g_free(((struct bookmark *)bookmark)->note);
}

static int compare_bookmarks(const void *a, const void *b)
{
	return compare_ints(((const struct bookmark *)a)->place.cursor,
			    ((const struct bookmark *)b)->place.cursor);
}

static bool load_from(const struct ui_state *ui, const struct source_row *source, const char *path,
		      GArray *bookmarks, GError **error)
{
	g_autoptr(GKeyFile) file = ini_read(path, error);
	g_auto(GStrv) groups = file ? g_key_file_get_groups(file, NULL) : NULL;

	for (char **group = groups; group && *group; group++) {
		struct bookmark bookmark;

		if (!get_place(ui, source, file, *group, &bookmark.place))
			continue;
		bookmark.note = g_key_file_get_string(file, *group, "note", NULL);
		g_array_append_val(bookmarks, bookmark);
	}
	return file != NULL;
}

GArray *bookmarks_load(const struct ui_state *ui, GError **error)
{
	g_autoptr(GArray) bookmarks = g_array_new(FALSE, FALSE, sizeof(struct bookmark));
	g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct source_row *source;

	g_array_set_clear_func(bookmarks, bookmark_clear);
	for (int64_t id = 0; (source = source_at(ui, id)); id++) {
		char *path = path_of(ui, source, "bookmarks");

		if (g_hash_table_add(paths, path) && !load_from(ui, source, path, bookmarks, error))
			return NULL;
	}
	g_array_sort(bookmarks, compare_bookmarks);
	return g_steal_pointer(&bookmarks);
}

static bool remove_at_cursor(const struct ui_state *ui, const struct source_row *source,
			     GKeyFile *file)
{
	g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
	bool any = false;
	struct place place;

	for (char **group = groups; *group; group++)
		if (get_place(ui, source, file, *group, &place) && place.cursor == ui->place.cursor)
			any = g_key_file_remove_group(file, *group, NULL);
	return any;
}

bool bookmark_save(const struct ui_state *ui, const char *note, GError **error)
{
	const struct source_row *source = anchor_of(ui);
	g_autofree char *path = path_of(ui, source, "bookmarks");
	g_autofree char *group =
		g_strdup_printf("%" PRId64, wrapping_add(ui->place.cursor,
							 raw_shift(ui, source, ui->place.cursor)));
	g_autoptr(GKeyFile) file = ini_read(path, error);

	if (!file)
		return false;
	remove_at_cursor(ui, source, file);
	g_key_file_set_string(file, group, "note", note);
	put_place(ui, file, group);
	return ini_write(file, path, G_FILE_SET_CONTENTS_CONSISTENT, error);
}

bool bookmark_remove(const struct ui_state *ui, GError **error)
{
	const struct source_row *source;

	for (int64_t id = 0; (source = source_at(ui, id)); id++) {
		g_autofree char *path = path_of(ui, source, "bookmarks");
		g_autoptr(GKeyFile) file = ini_read(path, error);

		if (!file || remove_at_cursor(ui, source, file))
			return file && ini_write(file, path, G_FILE_SET_CONTENTS_CONSISTENT, error);
	}
	return fail(error, ERROR_USAGE, "there is no bookmark at the cursor; ' goes to one");
}

void last_place_save(const struct ui_state *ui, char tab)
{
	g_autofree char *path = path_of(ui, anchor_of(ui), LAST);
	g_autoptr(GKeyFile) file = g_key_file_new();

	put_place(ui, file, LAST);
	g_key_file_set_integer(file, LAST, "view", tab - '0');
	/* Do not sync: on a machine whose disk is in trouble, that would block the keys. */
	ini_write(file, path, G_FILE_SET_CONTENTS_NONE, NULL);
}

bool last_place_load(const struct ui_state *ui, struct place *place, char *tab)
{
	g_autofree char *path = path_of(ui, anchor_of(ui), LAST);
	g_autoptr(GKeyFile) file = ini_read(path, NULL);

	if (!file || !get_place(ui, anchor_of(ui), file, LAST, place))
		return false;
	*tab = (char)('0' + (unsigned)g_key_file_get_integer(file, LAST, "view", NULL) % 10);
	return true;
}
