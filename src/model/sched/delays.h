/*
 * The stretches that may be worth a finding, noted as they end, so that no query has to read every
 * lane. The bars here are low: src/query/findings decides what stands out.
 */
#pragma once

#include "model/world.h"

/* The thread's current wait ends. `waker` is NULL unless a thread ends it. */
void delays_on_wake(struct model *model, struct thread *thread, struct thread *waker,
		    enum wake_source source, int64_t ts);

/* A thread that was ready, with no gap since, gets a CPU. */
void delays_on_run(struct model *model, struct thread *thread, int64_t ts);

/* A call returns that had nothing to give. */
void delays_on_fruitless_call(struct model *model, struct thread *thread, int64_t ts);

/* Ends a run of such calls. */
void delays_end_polling(struct model *model, struct thread *thread);

/* Priority inheritance changes the thread's priority from `old`. */
void delays_on_boost(struct model *model, struct thread *thread, int64_t old, int64_t ts);

/* Notes what is under way where all knowledge of a thread ends. */
void delays_finish(struct model *model, struct thread *thread, int64_t ts);
