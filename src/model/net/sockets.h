/* Sockets: their two ends, and what went through them. */
#pragma once

#include "model/io/descriptors.h"
#include "model/io/file_calls.h"

/* For the result of socket(2), socketpair(2) or accept(2). The caller gets the reference. */
struct file *sockets_new(const struct current_event *ev, const struct file_use *use, int64_t fd);
struct file *sockets_accept(const struct current_event *ev, const struct file_use *use, int64_t fd);

/* At the entry of connect(2). */
void sockets_connect(const struct current_event *ev, const struct file_call *how,
		     struct file_use *use);

/* Adds a finished call's bytes and blocked time. */
void sockets_count(const struct current_event *ev, struct file *file,
		   const struct syscall_record *call);

/* Packets feed the throughput lanes, and show the local end, which no syscall's event has. */
void sockets_on_packet_in(const struct current_event *ev);
void sockets_on_packet_out(const struct current_event *ev);
