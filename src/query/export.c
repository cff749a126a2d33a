#include "query/export.h"

#include "base/text.h"

/* Text is aligned by its first rows, so that the rest can stream. */
#define MEASURED_ROWS 1000
#define MAX_PADDED_WIDTH 60

struct field_format {
	char *name;
	enum unit unit;
	int width;
	bool is_text;
};

struct exporter {
	FILE *file;
	enum format format;
	GArray *fields;
	guint at;
	int64_t rows;
	GString *line, *cell;
	GPtrArray *held; /* cells of text, until the widths are known; then NULL */
};

struct exporter *exporter_new(FILE *file, enum format format)
{
	struct exporter *exporter = g_new0(struct exporter, 1);

	exporter->file = file;
	exporter->format = format;
	exporter->fields = g_array_new(FALSE, FALSE, sizeof(struct field_format));
	exporter->line = g_string_new(NULL);
	exporter->cell = g_string_new(NULL);
	exporter->held = g_ptr_array_new_with_free_func(g_free);
	return exporter;
}

static struct field_format *field_at(const struct exporter *exporter, guint index)
{
	return &g_array_index(exporter->fields, struct field_format, index % exporter->fields->len);
}

static void flush_line(struct exporter *exporter)
{
	fwrite(exporter->line->str, 1, exporter->line->len, exporter->file);
	g_string_truncate(exporter->line, 0);
}

static void hold(struct exporter *exporter, char *cell)
{
	struct field_format *field = field_at(exporter, exporter->held->len);

	field->width = MAX(field->width, MIN(text_width(cell), MAX_PADDED_WIDTH));
	g_ptr_array_add(exporter->held, cell);
}

static void put_spaces(GString *line, int count)
{
	g_string_set_size(line, line->len + (size_t)count);
	memset(line->str + line->len - count, ' ', (size_t)count);
}

static void put_text_cell(struct exporter *exporter, guint index, const char *cell)
{
	const struct field_format *field = field_at(exporter, index);
	GString *line = exporter->line;
	int padding = MAX(field->width - text_width(cell), 0);

	put_spaces(line, field->is_text ? 0 : padding);
	g_string_append(line, cell);
	put_spaces(line, (field->is_text ? padding : 0) + 2);
	if ((index + 1) % exporter->fields->len)
		return;
	while (line->len && line->str[line->len - 1] == ' ')
		g_string_truncate(line, line->len - 1);
	g_string_append_c(line, '\n');
	flush_line(exporter);
}

static void release(struct exporter *exporter)
{
	g_autoptr(GPtrArray) held = g_steal_pointer(&exporter->held);

	for (guint i = 0; held && i < held->len; i++)
		put_text_cell(exporter, i, held->pdata[i]);
}

/* A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first. */
static bool is_formula(const char *text)
{
	char first = text[strspn(text, " \t\r\n")];

	return text[0] == '\t' || text[0] == '\r' || (first && strchr("=+-@", first));
}

static void put_csv_text(GString *line, const char *text)
{
	g_autofree char *safe = text_safe(text);
	bool is_quoted = strpbrk(safe, ",\";") || !*safe;

	g_string_append(line, is_quoted ? "\"" : "");
	g_string_append(line, is_formula(text) ? "'" : "");
	for (const char *at = safe; *at; at++)
		g_string_append_len(line, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
	g_string_append(line, is_quoted ? "\"" : "");
}

static bool has_field(const struct exporter *exporter, const char *name)
{
	for (guint i = 0; i < exporter->fields->len; i++)
		if (g_str_equal(field_at(exporter, i)->name, name))
			return true;
	return false;
}

void exporter_column(struct exporter *exporter, const char *name, enum unit unit)
{
	struct field_format field = { g_strdup(name), unit, 0, unit == UNIT_TEXT };

	/* A JSON object cannot hold one key twice. */
	for (int copy = 2; has_field(exporter, field.name); copy++) {
		g_free(field.name);
		field.name = g_strdup_printf("%s:%d", name, copy);
	}
	g_array_append_val(exporter->fields, field);
	if (exporter->format == FORMAT_TEXT)
		hold(exporter, text_safe(name));
	if (exporter->format == FORMAT_CSV) {
		g_string_append(exporter->line, exporter->fields->len > 1 ? "," : "");
		put_csv_text(exporter->line, field.name);
	}
}

static void put_text(struct exporter *exporter, struct value value)
{
	struct field_format *field = field_at(exporter, exporter->at);
	GString *cell = g_string_assign(exporter->cell, value.type ? "" : "-");

	value_format(cell, value, field->unit);
	if (!exporter->held) {
		put_text_cell(exporter, exporter->at, cell->str);
		return;
	}
	field->is_text |= value.type == VALUE_TEXT;
	hold(exporter, g_strdup(cell->str));
}

static void put_plain(struct exporter *exporter, struct value value)
{
	bool is_json = exporter->format == FORMAT_JSON;
	GString *line = exporter->line;

	if (is_json) {
		const char *name = field_at(exporter, exporter->at)->name;

		g_string_append(line, exporter->at ? "," : exporter->rows ? "},\n{" : "[\n{");
		text_append_json(line, name, strlen(name));
		g_string_append_c(line, ':');
	} else {
		g_string_append_c(line, exporter->at ? ',' : '\n');
	}
	if (value.type == VALUE_INT)
		text_append_int(line, value.integer);
	else if (value.type == VALUE_REAL)
		text_append_real(line, value.real);
	else if (value.type == VALUE_NULL)
		g_string_append(line, is_json ? "null" : "");
	else if (is_json)
		text_append_json(line, value.text, strlen(value.text));
	else
		put_csv_text(line, value.text);
}

void exporter_value(struct exporter *exporter, struct value value)
{
	(exporter->format == FORMAT_TEXT ? put_text : put_plain)(exporter, value);
	if (++exporter->at < exporter->fields->len)
		return;
	exporter->at = 0;
	flush_line(exporter);
	if (++exporter->rows == MEASURED_ROWS)
		release(exporter);
}

bool exporter_failed(const struct exporter *exporter)
{
	return ferror(exporter->file);
}

void exporter_finish(struct exporter *exporter, bool is_whole)
{
	if (is_whole || exporter->rows) {
		release(exporter);
		if (exporter->format == FORMAT_JSON && is_whole)
			g_string_append(exporter->line, exporter->rows ? "}\n]" : "[]");
		g_string_append(exporter->line, exporter->format == FORMAT_TEXT ? "" : "\n");
		flush_line(exporter);
	}
	for (guint i = 0; i < exporter->fields->len; i++)
		g_free(field_at(exporter, i)->name);
	g_clear_pointer(&exporter->held, g_ptr_array_unref);
	g_array_unref(exporter->fields);
	g_string_free(exporter->line, TRUE);
	g_string_free(exporter->cell, TRUE);
	g_free(exporter);
}

bool export_rows(FILE *file, enum format format, struct cursor *cursor, int64_t limit,
		 bool all_columns, GError **error)
{
	struct exporter *exporter = exporter_new(file, format);
	enum notation notation = format == FORMAT_TEXT ? NOTATION_PLAIN : NOTATION_JSON;
	g_autoptr(GPtrArray) columns = g_ptr_array_new();
	g_autoptr(GString) scratch = g_string_new(NULL);
	bool has_hosts = catalog_count(cursor->store->catalog, ROWS_HOSTS) > 1;

	for (const struct column *column = cursor->table->columns; column->name; column++) {
		bool is_shown = column->rank != RANK_HIDDEN ||
				(has_hosts && g_str_equal(column->name, "host"));

		if (column->name[0] == '#' || (format == FORMAT_TEXT && !is_shown && !all_columns))
			continue;
		g_ptr_array_add(columns, (void *)column);
		exporter_column(exporter, column->name, column->unit);
	}
	for (const int64_t *row;
	     limit-- > 0 && !exporter_failed(exporter) && (row = cursor_next(cursor));)
		for (guint i = 0; i < columns->len; i++)
			exporter_value(exporter, column_value(cursor->store, columns->pdata[i], row,
							      notation, scratch));
	bool good = cursor_close(cursor, error);

	exporter_finish(exporter, good);
	return good;
}
