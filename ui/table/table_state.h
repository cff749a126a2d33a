/* The table view's state, which its keys (table.c) and commands (table_commands.c) share. */
#pragma once

#include "ui/core/view.h"
#include "ui/table/preset.h"
#include "ui/table/saver.h"
#include "ui/table/table_widget.h"

struct sql_job;

struct table_view {
	struct view view;
	struct preset preset;
	/* A stack: Enter on a group adds one, and Esc removes it. Empty until SQL has run. */
	GPtrArray *widgets;
	struct sql_job *sql_job;
	struct save_job *save_job;
	char *error;
	bool has_changed_store;
};

/* NULL until there is one. */
static inline struct table_widget *top_widget(const struct table_view *own)
{
	return own->widgets->len ? own->widgets->pdata[own->widgets->len - 1] : NULL;
}
