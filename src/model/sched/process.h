/* The process tree: forks, execs, exits, and what the state dump and contexts add. */
#pragma once

#include "model/cpus.h"

void process_on_fork(const struct current_event *ev);
void process_on_exec(const struct current_event *ev);
void process_on_exit(const struct current_event *ev);
void process_on_dump(const struct current_event *ev);
void process_on_dump_namespace(const struct current_event *ev);

/* The thread that an event's contexts name, and what they tell of it. Else the CPU's thread. */
struct thread *process_identify(const struct current_event *ev);
