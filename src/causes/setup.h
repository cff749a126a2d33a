/* What the indexer and the recorder need to know of the causes. */
#pragma once

#include "model/setup.h"

/* For the thresholds as they are now. It is valid until the next call. */
const struct model_setup *causes_setup(void);

/*
 * The events that the causes of the default profile read, as LTTng calls them, with spaces between.
 * The caller frees it.
 */
char *causes_lttng_events(void);

/* The same for the events that LTTng lacks, each as "system:name". */
char *causes_other_tracepoints(void);
