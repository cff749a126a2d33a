/* The descriptors that a call to poll(2) or select(2) names. Only LTTng records them. */
#pragma once

#include "event/event.h"

#define MOST_POLLED 8

struct polled {
	int count; /* if it is over MOST_POLLED, the rest are left out */
	int32_t fds[MOST_POLLED];
};

/* Where one class of event has them. Each is NULL if the class lacks it. */
struct poll_fields {
	const struct field *list, *read_set, *write_set;
};

void polled_read(struct polled *polled, const struct event *event, struct poll_fields fields);
