#include "index/cache.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

static int64_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_size : 0;
}

static void describe(struct exporter *exporter, const char *path)
{
	struct store *store = store_open(path, NULL, NULL);
	const struct source_row *source =
		store ? catalog_row(store->catalog, ROWS_SOURCES, 0) : NULL;
	const char *trace = source ? store_string(store, source->path) : NULL;

	exporter_value(exporter, (struct value){ VALUE_TEXT, .text = path });
	exporter_value(exporter, (struct value){ VALUE_INT, .integer = size_of(path) });
	exporter_value(exporter,
		       (struct value){ store ? VALUE_INT : VALUE_NULL,
				       .integer = store ? store->catalog->trace.events : 0 });
	exporter_value(exporter, (struct value){ trace ? VALUE_TEXT : VALUE_NULL, .text = trace });
	store_close(store);
}

static bool list(const struct invocation *call, const GPtrArray *paths)
{
	struct exporter *exporter = exporter_new(stdout, call->format);

	exporter_column(exporter, "store", UNIT_TEXT);
	exporter_column(exporter, "bytes", UNIT_BYTES);
	exporter_column(exporter, "events", UNIT_COUNT);
	exporter_column(exporter, "source", UNIT_TEXT);
	for (guint i = 0; i < paths->len; i++)
		describe(exporter, paths->pdata[i]);
	exporter_finish(exporter, true);
	return true;
}

static bool clean(const char *folder, const GPtrArray *paths, GError **error)
{
	int64_t bytes = 0;

	drafts_sweep(folder);
	for (guint i = 0; i < paths->len; i++) {
		bytes += size_of(paths->pdata[i]);
		if (unlink(paths->pdata[i]) != 0)
			return fail_errno(error, paths->pdata[i]);
	}
	complain("removed %u store%s, %s", paths->len, text_plural(paths->len),
		 format_bytes(bytes).text);
	return true;
}

static bool run(const struct invocation *call, GError **error)
{
	const char *action = call->operands[0] && !call->operands[1] ? call->operands[0] : "";
	g_autofree char *folder = cache_folder();
	g_autoptr(GPtrArray) paths = cache_stores(folder);

	if (g_str_equal(action, "list"))
		return list(call, paths);
	if (g_str_equal(action, "clean"))
		return clean(folder, paths, error);
	return fail(error, ERROR_USAGE, "use 'ttop cache list' or 'ttop cache clean'");
}

const struct command command_cache = { "cache", "list|clean", "list or remove the cached stores",
				       0,       run,          { "cache list", "cache clean" } };
