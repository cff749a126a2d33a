/* What a disk has lately been given to do, and by whom. */
#pragma once

#include "base/base.h"

#define REMEMBERED_REQUESTS 2048

/* Whose I/O a request is. All zeros is the kernel's own, such as a journal's, or unknown. */
struct io_owner {
	uint32_t thread, name;
};

/* All zeros is empty. */
struct traffic {
	struct issued_request {
		int64_t ts, end; /* `end` is FOREVER while it is in flight */
		uint32_t bytes;
		struct io_owner owner;
	} ring[REMEMBERED_REQUESTS];
	uint64_t count;
};

/* Each time is how long a slow but sound disk would need for those requests. */
struct disk_load {
	int64_t own, others, unowned;
	uint32_t culprit;      /* the other thread with most of it, or 0 */
	int64_t culprit_bytes; /* of all threads of its name */
};

/* Gives the request's number, for traffic_complete(). */
uint64_t traffic_issue(struct traffic *traffic, int64_t ts, int64_t bytes, struct io_owner owner);
void traffic_complete(struct traffic *traffic, uint64_t number, int64_t ts);

/*
 * What the disk had to do from `from` until now, which is `ts`. Requests are `own` if their
 * threads have the name `own_name`.
 */
struct disk_load traffic_load(const struct traffic *traffic, int64_t from, int64_t ts,
			      uint32_t own_name);

static inline int64_t disk_load_total(const struct disk_load *load)
{
	return load->own + load->others + load->unowned;
}
