/*
 * Sites are places in code. Each gets its id when its address is first seen, and its name later:
 * a program runs for a while before the trace says where its binaries are.
 */
#pragma once

#include "model/threads.h"

extern struct tracker sites_tracker;

enum site_use {
	SITE_OF_FUNCTION,
	SITE_OF_RETURN
};

/* For the process, or the kernel, of the event in hand. */
uint32_t site_in_process(const struct current_event *ev, uint64_t address, enum site_use use);
uint32_t site_in_kernel(const struct current_event *ev, uint64_t address, enum site_use use);

/* For a function that the trace names itself. */
uint32_t site_by_name(struct model *model, struct slice name, unsigned flags);

/* The same with its module, for a line that frames_append() wrote. */
uint32_t site_of_frame(struct model *model, struct slice line, bool *is_kernel);

/* For an event that has `maps`, before its stack is read. */
void sites_on_maps(const struct current_event *ev);

/* The interned name of the function of a site of the kernel's, or NULL if it has none. */
const char *site_function(const struct model *model, uint32_t site);

/* The same for an address, which does not become a site. The caller frees it. */
char *kernel_function_at(const struct current_event *ev, uint64_t address);
