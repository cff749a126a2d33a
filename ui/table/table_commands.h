/* The table view's commands, such as :where, :group and :save, and its filter. */
#pragma once

#include "ui/table/table_state.h"

/* The `command` and `filter` of its view_ops. */
bool table_command(struct view *view, const char *name, const char *argument);
void table_filter(struct view *view, const char *text);

/* Applies what a preset says of filters, groups and order to a query about its table. */
bool table_query_from_preset(struct table_query *query, const struct preset *preset,
			     GError **error);
