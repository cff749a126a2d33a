#include "symbols/table.h"

#include "base/error.h"
#include "base/lines.h"

/* An address further than this past a symbol with no size is taken to be in no function. */
#define LONGEST_FUNCTION (UINT64_C(1) << 20)

struct symbol_table *symbol_table_new(void)
{
	struct symbol_table *table = g_new(struct symbol_table, 1);

	*table = (struct symbol_table){ g_array_new(FALSE, FALSE, sizeof(struct symbol)),
					g_string_chunk_new(65536) };
	return table;
}

void symbol_table_free(struct symbol_table *table)
{
	if (!table)
		return;
	g_array_unref(table->symbols);
	g_string_chunk_free(table->texts);
	g_free(table);
}

void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
	symbol.name = symbol.name ? g_string_chunk_insert(table->texts, symbol.name) : NULL;
	symbol.module =
		symbol.module ? g_string_chunk_insert_const(table->texts, symbol.module) : NULL;
	g_array_append_val(table->symbols, symbol);
}

static size_t underscores(const struct symbol *symbol)
{
	return symbol->name ? strspn(symbol->name, "_") : SIZE_MAX;
}

/*
 * Among aliases, prefer the name with the fewest underscores, which is the one that programs call.
 */
static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;

	if (left->address != right->address)
		return left->address < right->address ? -1 : 1;
	return (underscores(left) > underscores(right)) - (underscores(left) < underscores(right));
}

void symbol_table_seal(struct symbol_table *table)
{
	struct symbol *symbols = (void *)table->symbols->data;
	guint kept = 0;

	g_array_sort(table->symbols, compare_symbols);
	for (guint i = 0; i < table->symbols->len; i++)
		if (!kept || symbols[i].address != symbols[kept - 1].address)
			symbols[kept++] = symbols[i];
	g_array_set_size(table->symbols, kept);
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	const struct symbol *symbols = table ? (const void *)table->symbols->data : NULL;
	guint after = 0;

	for (guint high = table ? table->symbols->len : 0; after < high;) {
		guint middle = (after + high) / 2;

		if (symbols[middle].address <= address)
			after = middle + 1;
		else
			high = middle;
	}

	const struct symbol *found = after ? &symbols[after - 1] : NULL;

	return found && found->name &&
			       address - found->address <
				       (found->size ? found->size : LONGEST_FUNCTION)
		       ? found
		       : NULL;
}

/* "ADDRESS [SIZE] TYPE NAME [[MODULE]]", where a C++ name may hold spaces. */
static bool add_line(struct symbol_table *table, char *line)
{
	char *rest;
	struct symbol symbol = { g_ascii_strtoull(line, &rest, 16) };

	if (rest - line < 8 || *rest != ' ')
		return false;
	if (rest[1] && rest[2] != ' ')
		symbol.size = g_ascii_strtoull(rest, &rest, 16);
	if (rest[0] != ' ' || !g_ascii_isalpha(rest[1]) || rest[2] != ' ')
		return false;

	char *module = g_str_has_suffix(rest, "]") ? strstr(rest, "\t[") : NULL;

	if (module) {
		module[strlen(module) - 1] = '\0';
		*module = '\0';
		symbol.module = module + 2;
	}
	symbol.name = strchr("tTwWi", rest[1]) ? rest + 3 : NULL;
	/* Without the right to read kernel addresses, kallsyms shows them as zero. */
	if (symbol.address)
		symbol_table_add(table, symbol);
	return symbol.address != 0;
}

struct symbol_table *symbol_table_read(const char *path, GError **error)
{
	struct lines *lines = lines_open(path, error);
	bool has_any = false;

	if (!lines)
		return NULL;

	struct symbol_table *table = symbol_table_new();

	for (char *line; (line = lines_next(lines));)
		has_any |= add_line(table, line);
	lines_close(lines);
	symbol_table_seal(table);
	if (!has_any) {
		fail(error, ERROR_FAILED,
		     "%s: no symbol with an address, as nm or /proc/kallsyms gives them", path);
		g_clear_pointer(&table, symbol_table_free);
	}
	return table;
}
