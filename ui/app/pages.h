/* The texts of the help page and of a thread's page, for page_new(). The caller frees them. */
#pragma once

#include "ui/core/ui_state.h"

struct command_help {
	const char *form, *help;
};

/* `command_at` gives the help of each command in turn, then NULL. */
char *help_page(const struct command_help *(*command_at)(size_t index));
char *thread_page(const struct ui_state *ui, const struct thread_entry *thread);
