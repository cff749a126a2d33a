/* How the browser hears of an index that is being built. */
#pragma once

#include "base/base.h"

struct feed_status {
	bool is_done;
	int commits;
	int permille;  /* -1 while it waits for the trace to grow */
	int64_t until; /* how far the trace is indexed */

	const char *window; /* the path of the latest provisional store, or NULL */
	int window_fd;      /* readable when there is another; or -1 */
	bool takes_request; /* for one, now */
};

/* A store that is still being built. The browser knows nothing else of the indexer. */
struct feed {
	int fd; /* readable when the status has changed */
	bool (*poll)(void *data, struct feed_status *status, GError **error);
	/* Called once it is done and the store is closed. Gives the store's final path. */
	const char *(*publish)(void *data, GError **error);
	/* Asks for a provisional store around an instant. FOREVER is the trace's end. */
	void (*ask)(void *data, int64_t at);
	void *data;
};
