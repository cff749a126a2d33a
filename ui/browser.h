/* The browser, on a terminal or as text. */
#pragma once

#include "ui/feed.h"

struct baseline;

/* What the browser opens on. Each pointer may be NULL, except `arguments`. */
struct browser_options {
	const char *name; /* of the trace, for the first line */
	const char *from, *to, *tid, *host;
	bool has_views;        /* --views was given, so open on the last of its views */
	const char *arguments; /* quoted; they make `ttop screen` open the same traces */
	bool may_resume;       /* open at the last position, unless a member above says where */
	bool is_followed;      /* the feed never ends */
	const struct baseline *baseline; /* an earlier trace, so it opens on what changed */
	const char *pid, *comm;
	const char *sources; /* like `arguments`, for the commands in a report */
};

/* Runs until the user quits or a signal asks to stop. `feed` is NULL if the store is whole. */
bool browse(const char *path, const struct feed *feed, const struct browser_options *options,
	    GError **error);

/* Presses `keys` one by one, each once all is idle, and gives the screen for the caller to free. */
char *browse_as_text(const char *path, const struct browser_options *options, const char *keys,
		     int width, int height, GError **error);
