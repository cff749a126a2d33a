/*
 * Who talks to whom. No event says which two sockets are one connection, so the ends of a byte
 * stream are joined where they are made together, by their addresses, or where a write to one wakes
 * a reader of the other.
 */
#pragma once

#include "model/io/streams.h"

extern struct tracker links_tracker;

/*
 * Joins two sockets by the address that packets show: one that connects, and one that is accepted.
 */
void links_on_connect(const struct current_event *ev, struct file *file, const char *local);
void links_on_accept(const struct current_event *ev, struct file *file, const char *peer);

/* For a call that has ended, on a file that is the end of a byte stream. */
void links_on_transfer(struct model *model, struct thread *thread, struct file *file,
		       const struct syscall_record *call);

/* A packet from another machine, written to `stream` if that is not NULL, wakes the thread. */
void links_on_arrival(struct thread *thread, struct byte_stream *stream);
