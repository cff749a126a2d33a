/* How threads end: with which code, or of which signal and by whose hand. */
#pragma once

#include "model/cpus.h"

/* It comes before the causes' trackers, so `death` is complete when their `life` hooks run. */
extern struct tracker deaths_tracker;

/* The last signal that could end a process. `signal` is 0 if there has been none. */
struct death {
	int64_t ts;
	int signal, code;  /* `code` is its si_code */
	uint32_t sender;   /* or 0, for the kernel or if it is not known */
	bool is_fatal;     /* the process did die of it */
	bool is_explained; /* a cause has reported it */
};

/* That of the thread's process, as far as it is known which process that is. */
struct death *death_of(const struct thread *thread);
