/* The stored requests: the slow ones, and what is typical of a service. */
#pragma once

#include "query/table.h"

/* The longest few that last at least `least`, as an array of struct request_record in no order. */
GArray *requests_longest(struct store *store, const struct scan *scan, int64_t least);

/* The same for all requests of one thread's that overlap [from, to). */
GArray *requests_of_thread(struct store *store, int64_t thread, int64_t from, int64_t to);

/* The same for every request that one program makes of one service, or that it serves there. */
uint64_t request_service_key(const struct catalog *catalog, const struct request_record *request);

/* The answered requests of that same service around it, longest first. */
GArray *requests_like(struct store *store, const struct request_record *request,
		      struct progress *progress);

/* The median duration of those, or NONE if they are too few to tell. */
int64_t requests_typical(const GArray *like);

static inline int64_t request_end(const struct request_record *request)
{
	return request->head.ts + dur_extent(request->head.dur);
}
