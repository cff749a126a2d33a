/*
 * Function calls, in C, Python or the kernel: one stack for each thread, and a lane for each depth.
 */
#pragma once

#include "model/world.h"

void calls_on_entry(const struct current_event *ev);
void calls_on_exit(const struct current_event *ev);

/* A log record, which is a call or a return if it says so, and else a mark. */
void calls_on_log(const struct current_event *ev);

/* Any other event of a program: a mark on its thread's lane. */
void calls_on_mark(const struct current_event *ev);

/* The site of the innermost call, or 0. */
uint32_t calls_innermost(const struct current_event *ev);

/* The thread runs another program, or has ended, so none of its calls will return. */
void calls_unwind(struct model *model, struct calls *calls, int64_t ts);

/* Stores the lanes so far. If `is_final`, they end at `ts`. */
void calls_save(struct model *model, struct calls *calls, int64_t ts, bool is_final);
void calls_free(struct calls *calls);
