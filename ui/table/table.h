/*
 * The inside of the table view, shared by its keys (table.c) and its commands (table_commands.c).
 */
#pragma once

#include "ui/table/saver.h"
#include "ui/table/table_widget.h"
#include "ui/views/views.h"

struct sql_job;

struct table_view {
	struct view view;
	struct preset preset;
	GPtrArray *
		sheets; /* Enter on a group adds one, and Esc goes back. Empty until SQL has run. */
	struct sql_job *sql_job;
	struct save_job *save_job;
	char *error;
};

/* NULL until there is one. */
static inline struct sheet *top_sheet(const struct table_view *own)
{
	return own->sheets->len ? own->sheets->pdata[own->sheets->len - 1] : NULL;
}

bool table_command(struct view *view, const char *name, const char *argument);
void table_filter(struct view *view, const char *text);

/* Applies what a preset says of filters, groups and order to a question about its table. */
bool question_from_preset(struct question *question, const struct preset *preset, GError **error);
