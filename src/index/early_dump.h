/*
 * What the state dump at a trace's start still says about a much later window: the process of each
 * thread, and the names of disks. States and open files have changed since, so they are left out.
 */
#pragma once

#include "model/threads.h"

struct early_dump;

struct early_dump *early_dump_new(void);
void early_dump_free(struct early_dump *dump);

/* For a struct head_reader. */
bool early_dump_read(void *dump, const struct channel *channel, const struct event *event);

bool early_dump_has_threads(const struct early_dump *dump);

/*
 * Gives a thread its process, as inferred, if the dump has that tid under this name. Another name
 * suggests that the tid has been used again.
 */
void early_dump_describe(struct early_dump *dump, struct model *model, struct thread *thread,
			 struct slice name);

/* Names the main thread of `member`'s process, if the window only mentions its tid. */
void early_dump_name_leader(struct early_dump *dump, struct model *model,
			    const struct thread *member);

void early_dump_name_disks(const struct early_dump *dump, struct model *model,
			   struct machine *machine);
