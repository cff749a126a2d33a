/* Which descriptor a wait in poll, select or epoll_wait is for. */
#pragma once

#include "model/io/files.h"

/* It comes after wait_names_tracker, whose names it improves on. */
extern struct tracker polls_tracker;

/* The file that the thread's call waits for, if it waits for no other; else NULL. */
struct file *polls_sole_file(struct model *model, struct thread *thread);

/* The thread has sent on this descriptor. */
void polls_note_send(const struct thread *thread, int64_t fd, int64_t ts);
