/*
 * Who talks to whom. No event says which two sockets are one connection, so the ends of a byte
 * stream are joined where they are made together, by their addresses, or where a write to one wakes
 * a reader of the other.
 */
#pragma once

#include "model/io/descriptors.h"

/* What is written to `from` is read from `to`; for sockets, the reverse too. */
void links_join(struct file *from, struct file *to);

/* The same by address, which packets show: a socket that connects, and one that is accepted. */
void links_on_connect(const struct current_event *ev, struct file *file, const char *local);
void links_on_accept(const struct current_event *ev, struct file *file, const char *peer);

/* For a call on a file that is, or may be, the end of a byte stream. */
void links_on_write_entry(struct file *file, const struct thread *writer);
void links_on_transfer(struct model *model, struct thread *thread, struct file *file,
		       const struct syscall_record *call);

void links_on_wake(struct model *model, struct thread *thread, const struct thread *waker);

/* A packet from another machine, written to `stream` if that is not NULL, wakes the thread. */
void links_on_arrival(struct thread *thread, struct byte_stream *stream);

/* The event of a signal, or else the entry of a call that sends one. */
void links_on_signal(const struct current_event *ev);

/* Writes the counts that are still in memory. */
void links_flush(struct model *model);
void links_clear(struct model *model);

void byte_stream_unref(struct byte_stream *stream);
