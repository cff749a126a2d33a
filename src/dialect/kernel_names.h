/* The few of ftrace's event names that say too little once they are out of their subsystem. */
#pragma once

#include "base/base.h"

/* The name that the model knows an event by. The caller frees it. */
static inline char *kernel_event_name(const char *name, bool has_vector)
{
	if (g_str_has_prefix(name, "sys_enter_"))
		return g_strconcat("syscall_entry_", name + strlen("sys_enter_"), NULL);
	if (g_str_has_prefix(name, "sys_exit_"))
		return g_strconcat("syscall_exit_", name + strlen("sys_exit_"), NULL);
	return g_strconcat(has_vector ? "irq_vectors:" : "", name, NULL);
}
