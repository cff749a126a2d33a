/*
 * The two things that a cause's tracker can say. A label puts the cause on a thread's current
 * interval; it suits what is frequent and known before the interval ends. A clue is a record about
 * any stretch of time; it suits what is rare, learnt late or shared by threads.
 */
#pragma once

#include "model/threads.h"

/* Labels the current interval, unless a cause that is earlier in the list has done so. */
static inline void label_interval(struct thread *thread, struct blame blame)
{
	if (!thread->now.blame.cause || blame.cause <= thread->now.blame.cause)
		thread->now.blame = blame;
}

/*
 * Labels all that a running thread computes and waits for between the two calls, or until it
 * leaves the kernel. Time that it spends ready or interrupted meanwhile is left to other causes.
 */
void label_begin(struct model *model, struct thread *thread, struct blame blame, int64_t ts);
void label_end(struct model *model, struct thread *thread, uint8_t cause, int64_t ts);

static inline void clue_add(struct model *model, struct clue_record clue)
{
	writer_record(model->writer, SERIES_CLUES, &clue.head);
}
