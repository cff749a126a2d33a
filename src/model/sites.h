/*
 * Sites are places in code. Each gets its id when its address is first seen, and its name later:
 * a program runs for a while before the trace says where its binaries are.
 */
#pragma once

#include "model/world.h"

enum site_use {
	SITE_OF_FUNCTION,
	SITE_OF_RETURN
};

/* For the process, or the kernel, of the event in hand. */
uint32_t site_in_process(const struct current_event *ev, uint64_t address, enum site_use use);
uint32_t site_in_kernel(const struct current_event *ev, uint64_t address, enum site_use use);

/* For a function that the trace names itself. */
uint32_t site_by_name(struct model *model, struct slice name, unsigned flags);

void sites_on_module(const struct current_event *ev);
void sites_on_build_id(const struct current_event *ev);
void sites_on_unload(const struct current_event *ev);
void sites_on_dump_start(const struct current_event *ev);

/* The thread's process has gone, or runs another program. */
void sites_forget_process(const struct thread *thread);

/* Writes every site's row, as well as it can be named so far. */
void sites_save(struct model *model);
void sites_free(struct sites *sites);
