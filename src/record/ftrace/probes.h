/*
 * Raw syscall events hold only pointers to paths and addresses. These kprobes add what the pointers
 * lead to, in an event that follows the call's entry. They sit on the syscalls' own functions,
 * whose names and arguments, unlike the kernel's inner ones, stay the same from version to version.
 */
#pragma once

#include "record/ftrace/instance.h"

/* Defines them, and adds each that works to `events`. Returns whether that of paths does. */
bool probes_define(struct instance *instance, GPtrArray *events);

/* What an event of theirs is to be filtered by, or NULL. */
const char *probes_filter(const char *event);
