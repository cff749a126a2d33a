/*
 * A module's init code is freed, so a trace has only the address of its initcall. With
 * initcall_debug, the kernel's log has the name.
 */
#pragma once

#include "base/base.h"

struct initcalls;
struct log;

struct initcalls *initcalls_new(void);
void initcalls_free(struct initcalls *initcalls);
void initcalls_learn(struct initcalls *initcalls, const struct log *log);

/*
 * The name of the initcall that `tid` started or finished at about `ts`, or else `traced`. A name
 * from the log is never freed.
 */
const char *initcalls_name(struct initcalls *initcalls, const char *traced, bool is_start,
			   int64_t tid, int64_t ts);
