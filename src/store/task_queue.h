/*
 * Tasks on their way from the writer to its second thread, in order. Whichever thread has time
 * packs them: that one, the sender when it is ahead, and helpers if there are cores to spare.
 */
#pragma once

#include "store/packer.h"

struct task_queue;

struct task_queue *task_queue_new(void);

/* No task may be left in it. */
void task_queue_free(struct task_queue *queue);

/* A buffer for a task, often one that an earlier task has finished with. */
struct bytes task_queue_buffer(struct task_queue *queue);

/* Takes the task's data. Waits if the receiver is far behind. */
void task_queue_send(struct task_queue *queue, struct task task);

/* Takes back the last task's buffer, and waits for the next task, which it packs with `packer`. */
struct task task_queue_receive(struct task_queue *queue, struct packer *packer, struct bytes *used);
