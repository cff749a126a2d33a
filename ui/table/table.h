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
	GPtrArray *widgets; /* Enter on a group adds one, and Esc goes back. Empty until SQL has
			       run. */
	struct sql_job *sql_job;
	struct save_job *save_job;
	char *error;
};

/* NULL until there is one. */
static inline struct table_widget *top_widget(const struct table_view *own)
{
	return own->widgets->len ? own->widgets->pdata[own->widgets->len - 1] : NULL;
}

bool table_command(struct view *view, const char *name, const char *argument);
void table_filter(struct view *view, const char *text);

/* Applies what a preset says of filters, groups and order to a query about its table. */
bool table_query_from_preset(struct table_query *query, const struct preset *preset,
			     GError **error);
