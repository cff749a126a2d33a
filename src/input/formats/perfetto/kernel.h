/* The kernel's events in a Perfetto trace. */
#pragma once

#include "base/intmap.h"
#include "input/files/recording.h"

struct perfetto_kernel {
	struct recording *recording;
	struct intmap running; /* by CPU: the tid that its last switch ran, plus one */
	int64_t unknown;       /* events that ttop has no schema for */
};

/* An FtraceEventBundle. */
void perfetto_add_bundle(struct perfetto_kernel *kernel, struct scanner bundle);
