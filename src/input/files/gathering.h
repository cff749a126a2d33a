/* What the code that places traces and the code that places logs share. */
#pragma once

#include "input/files/recording.h"
#include "input/options.h"

struct gathering {
	const struct input_options *options;
	struct intake *intake;
	struct spool *spool;
	GPtrArray *logs, *recordings, *landmarks;
	GTimeZone *zone;
	const char *zone_origin;
	int64_t boot_time; /* for clocks that no trace ties to the time of day */
	char *boot_origin;
	bool has_wall_clock, has_told_of_boot, has_initcalls;
	GError **failure;
};

/* Each of these warns the user. */
void leave_out(struct gathering *g, const GError *cause);
void tell_unread(const struct gathering *g, const char *path, const char *unit, int64_t unread,
		 int64_t shortened);
void tell_zone(const struct gathering *g, const char *path);
void tell_boot_time(struct gathering *g, const char *path);

/*
 * The trace of that host. For a file that names none, or where the traces name none, the nearest in
 * the tree of folders. NULL if there is none.
 */
const struct landmark *neighbour(const struct gathering *g, const char *path, const char *hostname);
