/* Function names by address, from a binary or from text in the form of nm and kallsyms. */
#pragma once

#include "base/base.h"

struct symbol {
	uint64_t address, size; /* a size of 0 reaches the next symbol */
	const char *name;       /* NULL for data, which only ends the function before it */
	const char *module;     /* of the kernel, or NULL */
};

struct symbol_table {
	GArray *symbols;
	GStringChunk *texts;
};

struct symbol_table *symbol_table_new(void);
void symbol_table_free(struct symbol_table *table);

/* Copies the texts. */
void symbol_table_add(struct symbol_table *table, struct symbol symbol);
void symbol_table_seal(struct symbol_table *table);

/* The function that holds an address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* Fails if the file cannot be read, or has no such line. */
struct symbol_table *symbol_table_read(const char *path, GError **error);
