#include "symbols/symbols.h"

#include "symbols/binary.h"

#include <sys/stat.h>

#define MAX_MISMATCHES 5

struct symbols {
	const struct symbol_sources *sources;
	GPtrArray *warnings;
	int64_t start;
	GHashTable *binaries; /* by build id and path; NULL where none matches */
	GHashTable *listings; /* by path; likewise */
	int mismatches;
};

struct symbols *symbols_new(const struct symbol_sources *sources, GPtrArray *warnings,
			    int64_t start)
{
	struct symbols *symbols = g_new(struct symbols, 1);

	*symbols = (struct symbols){ sources, warnings, start,
				     g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							   (GDestroyNotify)binary_close),
				     g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							   (GDestroyNotify)symbol_table_free) };
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	g_hash_table_unref(symbols->binaries);
	g_hash_table_unref(symbols->listings);
	g_free(symbols);
}

/*
 * Whether a file is the binary that was traced. With no build id and no sysroot, a local file is
 * trusted only if the trace was made on this machine after the file last changed.
 */
static bool is_trusted(const struct symbols *symbols, const struct module *module,
		       const struct binary *binary, const char *root, const char *path)
{
	struct stat status;

	if (module->build_id &&
	    !g_str_equal(module->build_id, binary->build_id ? binary->build_id : ""))
		return false;
	if (*root || (module->build_id && *module->build_id))
		return true;
	return module->is_local && stat(path, &status) == 0 &&
	       status.st_ctime <= symbols->start / SECOND;
}

static struct binary *open_below(struct symbols *symbols, const struct module *module,
				 const char *root)
{
	g_autofree char *inside = g_canonicalize_filename(module->path, "/");
	g_autofree char *path = g_strconcat(root, inside, NULL);
	struct binary *binary = binary_open(path, root);

	if (binary && is_trusted(symbols, module, binary, root, path))
		return binary;
	if (binary && *root && symbols->mismatches++ < MAX_MISMATCHES)
		g_ptr_array_add(symbols->warnings,
				g_strdup_printf("%s: its build id is not that of the binary that "
						"was traced, so it names nothing",
						path));
	binary_close(binary);
	if (!module->build_id || strlen(module->build_id) < 4)
		return NULL;

	g_autofree char *debug = g_strdup_printf("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root,
						 module->build_id, module->build_id + 2);

	binary = binary_open(debug, root);
	if (binary && !is_trusted(symbols, module, binary, root, debug))
		g_clear_pointer(&binary, binary_close);
	return binary;
}

static struct binary *binary_for(struct symbols *symbols, const struct module *module)
{
	const GPtrArray *roots = symbols->sources->sysroots;
	g_autofree char *key =
		g_strdup_printf("%d %s %s", module->is_local,
				module->build_id ? module->build_id : "?", module->path);
	void *binary = NULL;

	if (g_hash_table_lookup_extended(symbols->binaries, key, NULL, &binary))
		return binary;
#ifndef HAVE_LIBDW
	if (!g_hash_table_size(symbols->binaries))
		g_ptr_array_add(symbols->warnings, g_strdup("this ttop was built without libdw, so "
							    "only --symbols can name functions"));
#endif
	for (guint i = 0; i <= roots->len && !binary; i++)
		binary = open_below(symbols, module, i < roots->len ? roots->pdata[i] : "");
	g_hash_table_insert(symbols->binaries, g_steal_pointer(&key), binary);
	return binary;
}

static const struct symbol *find_listed(struct symbols *symbols, const char *path, uint64_t address)
{
	g_autoptr(GError) error = NULL;
	void *table;

	if (!g_hash_table_lookup_extended(symbols->listings, path, NULL, &table)) {
		table = g_file_test(path, G_FILE_TEST_EXISTS) ? symbol_table_read(path, &error)
							      : NULL;
		g_hash_table_insert(symbols->listings, g_strdup(path), table);
	}
	if (error)
		g_ptr_array_add(symbols->warnings, g_strdup(error->message));
	return symbol_table_find(table, address);
}

/* Offsets in a PIE or a library could match any listing, so use only one that is named after it. */
static const struct symbol *find_in_listings(struct symbols *symbols, const char *relative_to,
					     uint64_t address)
{
	const GPtrArray *listings = symbols->sources->listings;
	const struct symbol *symbol = NULL;

	for (guint i = 0; i < listings->len && !symbol; i++) {
		g_autofree char *name = g_path_get_basename(listings->pdata[i]);

		if (!relative_to || (g_str_has_prefix(name, relative_to) &&
				     !g_ascii_isalnum(name[strlen(relative_to)])))
			symbol = find_listed(symbols, listings->pdata[i], address);
	}
	return symbol;
}

struct found_symbol symbols_in_process(struct symbols *symbols, const struct module *module,
				       uint64_t address, bool is_return)
{
	struct binary *binary = module ? binary_for(symbols, module) : NULL;

	if (module && !module->size &&
	    (!binary || binary->is_pic || address < binary->start || address >= binary->end)) {
		module = NULL;
		binary = NULL;
	}

	g_autofree char *file = module ? g_path_get_basename(module->path) : NULL;
	uint64_t linked = address - is_return -
			  (module && module->is_pic ? module->base - module->offset : 0);

	if (binary && module->is_segment)
		linked = binary_address_at(binary, linked);

	struct found_symbol found = { binary ? binary_function(binary, linked) : NULL,
				      binary ? binary_place(binary, linked) : NULL };
	const struct symbol *listed =
		found.name
			? NULL
			: find_in_listings(symbols, module && module->is_pic ? file : NULL, linked);

	found.name = listed ? demangle(listed->name) : found.name;
	found.is_named = found.name != NULL;
	if (!found.name && module)
		found.name = g_strdup_printf(
			"%s+0x%" PRIx64, file,
			address - (module->size ? module->base - module->offset : binary->start));
	else if (!found.name)
		found.name = g_strdup_printf("0x%" PRIx64, address);
	return found;
}

bool is_tracing_function(const char *name)
{
	static const char *const prefixes[] = { "__traceiter_",     "__event_probe__",
						"lttng_",           "perf_trace_",
						"trace_event_raw_", "syscall_trace_enter",
						"stack_trace_save", "trace_hardirqs_" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(name, prefixes[i]))
			return true;
	return false;
}

static bool is_tracing_code(const struct symbol *symbol)
{
	return is_tracing_function(symbol->name) ||
	       (symbol->module && g_str_has_prefix(symbol->module, "lttng_"));
}

struct found_symbol symbols_in_kernel(struct symbols *symbols, const char *trace, uint64_t address,
				      bool is_return)
{
	g_autofree char *kallsyms = g_build_filename(trace, "syms", "kallsyms", NULL);
	const struct symbol *symbol = find_listed(symbols, kallsyms, address - is_return);

	symbol = symbol ? symbol : find_in_listings(symbols, NULL, address - is_return);
	if (!symbol)
		return (struct found_symbol){ g_strdup_printf("0x%" PRIx64, address) };
	return (struct found_symbol){ g_strdup(symbol->name), g_strdup(symbol->module), true,
				      is_tracing_code(symbol) };
}
