/*
 * A module's init code is freed, so a trace has only the address of its initcall. With
 * initcall_debug, the kernel's log has the name.
 */
#pragma once

#include "base/base.h"

struct initcalls;
struct log_entry;

/* NULL unless the entry is of an initcall. It has a `name`, and if the call begins a `tid`. */
GMatchInfo *initcall_in(const struct log_entry *entry);

struct initcalls *initcalls_from(const GPtrArray *logs);
void initcalls_free(struct initcalls *initcalls);

/*
 * The name of the initcall that `tid` started or finished at about `ts`, or else `traced`. A name
 * from the log is never freed.
 */
const char *initcalls_name(struct initcalls *initcalls, const char *traced, bool is_start,
			   int64_t tid, int64_t ts);
