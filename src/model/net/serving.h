/* Whether a thread is in the middle of a request that it has read and not yet answered. */
#pragma once

#include "model/threads.h"

struct conversation;

extern struct tracker serving_tracker;

/* The thread has read a new request from that descriptor. */
void serving_begin(struct thread *thread, const struct conversation *conversation, int64_t fd,
		   int64_t ts);

/* It has done with that socket for now. */
void serving_end(const struct thread *thread, const struct conversation *conversation);

/* It begins to answer on that socket. */
void serving_answer(const struct thread *thread, const struct conversation *conversation);

/* Whether it has ever read a request. */
static inline bool is_server(const struct thread *thread)
{
	return thread->row.flags & THREAD_SERVER;
}

/* When it read the request that it is working on, or NONE. */
int64_t serving_since(const struct thread *thread);

/* The descriptor that it read that request from, or NONE. */
int64_t serving_fd(const struct thread *thread);

/*
 * Whether it is working on one, and does nothing else meanwhile. Only then is any wait of its own a
 * wait of that request's: an event loop or a green thread may just be idle.
 */
bool is_mid_request(const struct thread *thread);
