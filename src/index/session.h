/* Gets a store for what the user named: one that is there already, or a new one. */
#pragma once

#include "index/cache.h"
#include "index/child.h"
#include "index/clocks.h"
#include "index/draft.h"
#include "index/preview.h"

struct session_options {
	const char *store; /* or NULL, for the cache */
	const struct model_setup *setup;
	enum reader_choice reader;
	bool live;           /* the store will be read while it is built */
	bool rebuild;        /* even if there is one that looks right */
	const char *sysroot; /* these may be NULL */
	char *const *listings;
	struct file_options files;
	struct clock_options clocks;
	const char *const
		*followed; /* the sources again, if the indexer is to wait for more; or NULL */
	/*
	 * Aliases of the sources that are copies of pipes, or NULL. No later run can use their
	 * store.
	 */
	const GPtrArray *pipes;
	const struct window_order *window; /* if a provisional store of it will do; or NULL */
	bool wants_preview; /* windows on request, while the whole is being indexed */
};

struct session {
	char *path;              /* of the store to read now */
	struct child *child;     /* while it is being built */
	struct preview *preview; /* meanwhile, if that is wanted and the trace is large */
	int hold;                /* see cache_hold() */
	bool was_reused;         /* it was found, and can be built again */
	char *warning;

	char *destination; /* NULL if the store is temporary */
	struct draft *draft;
	struct discovery *discovery;
	char *older_store; /* if that is the source, and is indexed again */
};

/* `sources` ends with NULL. Starts an indexer if need be, and does not wait for it. */
struct session *session_start(const char *const *sources, const struct session_options *options,
			      GError **error);

/*
 * Once the child is done and no one has the store open: moves it into place, and updates `path`.
 * A provisional store stays temporary.
 */
bool session_publish(struct session *session, GError **error);

/* Stops the indexer, and removes whatever is temporary. */
void session_free(struct session *session);
