/* A table that was made at run time and is held in memory: a grouping, or an SQL result. */
#pragma once

#include "query/table.h"

/* A rowset is reference-counted, and must not change once it is shared. */
struct rowset {
	struct table table;
	GArray *columns, *rows;
	GArray *pool; /* the values of CELL_POOLED columns */
	GStringChunk *texts;
	GHashTable *pooled_texts;
	struct rowset *base; /* kept alive, since columns may refer to its pool */
};

struct rowset *rowset_new(const char *name, size_t width, unsigned flags);
struct rowset *rowset_ref(struct rowset *rowset);
void rowset_unref(struct rowset *rowset);

/* The rowset that holds `table`, or NULL if the table is not a rowset's. */
struct rowset *rowset_of(const struct table *table);

/* Copies the name, and the title if there is one. */
void rowset_add_column(struct rowset *rowset, struct column column);

/* The cell for a value. Equal texts get equal cells. */
int64_t rowset_pool(struct rowset *rowset, struct value value);

static inline int64_t *rowset_row(const struct rowset *rowset, size_t index)
{
	return &g_array_index(rowset->rows, int64_t, index * rowset->table.width);
}

/* Appends a row of zeros, whose id is its index. It is valid until the next one is added. */
int64_t *rowset_add_row(struct rowset *rowset);
