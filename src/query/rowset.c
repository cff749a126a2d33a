#include "query/rowset.h"

static struct cursor *open_rowset(struct store *store G_GNUC_UNUSED, const struct table *table,
				  const struct scan *scan G_GNUC_UNUSED,
				  GError **error G_GNUC_UNUSED)
{
	return array_cursor(rowset_of(table)->rows);
}

struct rowset *rowset_of(const struct table *table)
{
	return table && table->open == open_rowset ? (struct rowset *)table : NULL;
}

struct rowset *rowset_new(const char *name, size_t width, unsigned flags)
{
	struct rowset *rowset = g_atomic_rc_box_new0(struct rowset);

	rowset->texts = g_string_chunk_new(4096);
	rowset->columns = g_array_new(TRUE, TRUE, sizeof(struct column));
	rowset->rows = g_array_new(FALSE, TRUE, (guint)(width * sizeof(int64_t)));
	rowset->pool = g_array_new(FALSE, FALSE, sizeof(struct value));
	rowset->pooled_texts = g_hash_table_new(g_str_hash, g_str_equal);
	rowset->table = (struct table){
		.name = g_string_chunk_insert(rowset->texts, name),
		.help = "",
		.columns = (const void *)rowset->columns->data,
		.width = width,
		.open = open_rowset,
		.flags = flags | TABLE_SMALL,
	};
	return rowset;
}

struct rowset *rowset_ref(struct rowset *rowset)
{
	return rowset ? g_atomic_rc_box_acquire(rowset) : NULL;
}

static void rowset_clear(void *data)
{
	struct rowset *rowset = data;

	g_hash_table_unref(rowset->pooled_texts);
	g_array_unref(rowset->pool);
	g_array_unref(rowset->rows);
	g_array_unref(rowset->columns);
	g_string_chunk_free(rowset->texts);
	rowset_unref(rowset->base);
}

void rowset_unref(struct rowset *rowset)
{
	if (rowset)
		g_atomic_rc_box_release_full(rowset, rowset_clear);
}

void rowset_add_column(struct rowset *rowset, struct column column)
{
	column.name = g_string_chunk_insert(rowset->texts, column.name);
	column.title = column.title ? g_string_chunk_insert(rowset->texts, column.title) : NULL;
	if (column.kind == CELL_POOLED && !column.pool)
		column.pool = rowset->pool;
	g_array_append_val(rowset->columns, column);
	rowset->table.columns = (const void *)rowset->columns->data;
}

int64_t rowset_pool(struct rowset *rowset, struct value value)
{
	void *index;

	if (value.type == VALUE_NULL)
		return NONE;
	if (value.type == VALUE_TEXT) {
		if (g_hash_table_lookup_extended(rowset->pooled_texts, value.text, NULL, &index))
			return GPOINTER_TO_UINT(index);
		value.text = g_string_chunk_insert(rowset->texts, value.text);
		g_hash_table_insert(rowset->pooled_texts, (char *)value.text,
				    GUINT_TO_POINTER(rowset->pool->len));
	}
	g_array_append_val(rowset->pool, value);
	return rowset->pool->len - 1;
}

int64_t *rowset_add_row(struct rowset *rowset)
{
	guint index = rowset->rows->len;

	g_array_set_size(rowset->rows, index + 1);
	rowset_row(rowset, index)[SLOT_ID] = index;
	return rowset_row(rowset, index);
}
