/*
 * A second child, which makes provisional stores on request while the full index is being built.
 * It is forked once and then waits, since a process that has threads cannot safely fork.
 */
#pragma once

#include "index/child.h"

struct preview;

/*
 * Call this before starting any thread. The stores go in `folder`, which the caller removes. With
 * few CPUs, the `full` indexer is paused while one is made; it must outlive the preview.
 */
struct preview *preview_start(struct index_order order, const char *folder, struct child *full);
void preview_free(struct preview *preview);

/* Becomes readable when a store is ready. -1 once the child has failed. */
int preview_fd(const struct preview *preview);

/* False while a store is being made, and for good once the child has failed. */
bool preview_is_idle(const struct preview *preview);

/* Asks an idle child for the window around an instant. FOREVER is the trace's end. */
void preview_ask(struct preview *preview, int64_t at);

/*
 * The path of the latest store, or NULL. It lasts until the second request after its own. This
 * never waits, and is also the watchdog.
 */
const char *preview_poll(struct preview *preview);
