#include "query/sql/views.h"

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "query/table.h"

struct view {
	char *name, *sql;
};

#if SQLITE_VERSION_NUMBER >= 3038000
#define error_offset(db) MAX(sqlite3_error_offset(db), 0)
#else
#define error_offset(db) 0
#endif

static GArray *views;

const char *views_name(size_t index)
{
	return views && index < views->len ? g_array_index(views, struct view, index).name : NULL;
}

void views_define(sqlite3 *db)
{
	for (size_t i = 0; views_name(i); i++)
		sqlite3_exec(db, g_array_index(views, struct view, i).sql, NULL, NULL, NULL);
}

/* Notes the name of the view being defined, and denies all but SQLite's own book-keeping for it. */
static int authorize(void *name, int action, const char *first, const char *second G_GNUC_UNUSED,
		     const char *database G_GNUC_UNUSED, const char *view G_GNUC_UNUSED)
{
	if (action == SQLITE_CREATE_VIEW || action == SQLITE_CREATE_TEMP_VIEW) {
		g_string_assign(name, first);
		return SQLITE_OK;
	}
	return (action == SQLITE_INSERT || action == SQLITE_UPDATE || action == SQLITE_READ) &&
			       g_str_has_prefix(first, "sqlite_")
		       ? SQLITE_OK
		       : SQLITE_DENY;
}

static void keep(const char *name, const char *sql)
{
	if (!views)
		views = g_array_new(FALSE, FALSE, sizeof(struct view));
	for (guint i = views->len; i--;) {
		struct view *old = &g_array_index(views, struct view, i);

		if (g_ascii_strcasecmp(old->name, name) != 0)
			continue;
		g_free(old->name);
		g_free(old->sql);
		g_array_remove_index(views, i);
	}
	g_array_append_vals(views, &(struct view){ g_strdup(name), g_strdup(sql) }, 1);
}

static int line_of(const char *text, const char *at)
{
	int line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

/* Statements are only compiled, and none is run here. */
static bool read_views(sqlite3 *db, const char *path, const char *text, GError **error)
{
	g_autoptr(GString) name = g_string_new(NULL);

	sqlite3_set_authorizer(db, authorize, name);
	for (const char *at = text, *next; *(at += strspn(at, " \t\r\n")); at = next) {
		sqlite3_stmt *statement;
		int status = sqlite3_prepare_v2(db, at, -1, &statement, &next);

		if (status == SQLITE_AUTH ||
		    (statement && (!name->len || sqlite3_stmt_isexplain(statement))))
			fail(error, ERROR_FAILED,
			     "%s:%d: a file of views may hold only CREATE VIEW", path,
			     line_of(text, at));
		else if (status != SQLITE_OK)
			fail(error, ERROR_FAILED, "%s:%d: %s", path,
			     line_of(text, at + error_offset(db)), sqlite3_errmsg(db));
		else if (statement && table_find(name->str, NULL))
			fail(error, ERROR_FAILED, "%s:%d: '%s' is the name of one of ttop's tables",
			     path, line_of(text, at), name->str);
		else if (statement)
			keep(name->str, sqlite3_sql(statement));
		sqlite3_finalize(statement);
		g_string_truncate(name, 0);
		if (*error)
			return false;
	}
	return true;
}

bool views_load(const char *path, GError **error)
{
	g_autofree char *text = lines_read_all(path, error);
	sqlite3 *db = NULL;
	bool good = text && sqlite3_open(":memory:", &db) == SQLITE_OK &&
		    read_views(db, path, text, error);

	sqlite3_close(db);
	return good || fail(error, ERROR_FAILED, "%s: out of memory", path);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

void views_load_own(void)
{
	g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "ttop", "views", NULL);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	GList *paths = NULL;

	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (g_str_has_suffix(name, ".sql") && *name != '.')
			paths = g_list_insert_sorted(paths, g_build_filename(folder, name, NULL),
						     compare_names);
	for (const GList *path = paths; path; path = path->next) {
		g_autoptr(GError) error = NULL;

		if (!views_load(path->data, &error))
			complain("warning: %s", error->message);
	}
	g_list_free_full(paths, g_free);
}
