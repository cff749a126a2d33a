/* Writes a document as Markdown or as one HTML page. Whatever text it is given stays text. */
#pragma once

#include "base/base.h"

#include <stdio.h>

enum document_format {
	DOCUMENT_MARKDOWN,
	DOCUMENT_HTML
};

struct document {
	FILE *file;
	enum document_format format;
};

void document_begin(struct document doc, const char *title);
void document_end(struct document doc);

/* `level` is 2 or 3, since the title is 1. */
void document_heading(struct document doc, int level, const char *text);

/* `lead`, which may be NULL, comes first and in bold. */
void document_paragraph(struct document doc, const char *lead, const char *text);

/*
 * `cells` has the titles and then each row. The columns in `numbers`, a set of bits, align right.
 */
void document_table(struct document doc, const GPtrArray *cells, guint columns, unsigned numbers);

/* Lines that keep their spacing. */
void document_code(struct document doc, const char *text);
