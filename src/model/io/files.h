/* What syscalls do to files. A call's file is looked up at its entry, and changed at its exit. */
#pragma once

#include "model/io/descriptors.h"

void files_on_entry(const struct current_event *ev, struct call *call);

/* For a call that uses a file. */
enum file_op files_op(const struct call *call);

/* Fills in the record's file, and writes a second record for a call that has two. */
void files_on_exit(const struct current_event *ev, struct call *call,
		   struct syscall_record *record);

/* Lets go of what an open call holds. */
void files_release(struct model *model, struct call *call);

void files_on_dump(const struct current_event *ev);
