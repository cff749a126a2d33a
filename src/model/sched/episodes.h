/* Writes the records of SERIES_EPISODES. */
#pragma once

#include "model/threads.h"

/* An episode of the thread, with its current priority, CPU and syscall. */
static inline struct episode_record episode_of(const struct thread *thread, enum episode_kind kind,
					       int64_t from, int64_t to)
{
	return (struct episode_record){ { from, to - from, thread->row.id, 0 },
					.kind = kind,
					.prio = thread->row.prio,
					.cpu = thread->now.cpu,
					.call = thread->now.label };
}

static inline void episode_add(struct model *model, struct episode_record record, int64_t value)
{
	record.value = value;
	writer_record(model->writer, SERIES_EPISODES, &record.head);
}
