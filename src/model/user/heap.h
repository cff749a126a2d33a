/* Each process's heap, from the events of LTTng's libc wrapper. */
#pragma once

#include "model/world.h"

/* malloc, calloc, realloc and the aligned forms. */
void heap_on_allocate(const struct current_event *ev);
void heap_on_free(const struct current_event *ev);

/* A change in the kernel's pages, which counts for the running process if that has a heap. */
void heap_on_pages(const struct current_event *ev, int64_t bytes);

/* Writes what was never freed: of a process that has gone or runs another program; of all. */
void heap_forget_process(struct model *model, const struct thread *thread, int64_t ts);
void heaps_finish(struct model *model, struct machine *machine, int64_t ts);
