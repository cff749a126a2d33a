/* One CTF trace, which may span folders: snapshots of a session, or its rotated chunks. */
#pragma once

#include "input/ctf/plan.h"
#include "input/discover.h"
#include "input/stream.h"

struct trace_part {
	const struct trace_folder *folder;
	const GString
		*text;     /* for libbabeltrace2: its metadata, or a later form from another part */
	struct plan *plan; /* NULL if the direct reader does not understand it */
	const GError *why_not;
	bool is_cut; /* its metadata file is damaged */
};

#define METADATA_CUT_TEXT "the file is cut short, so some kinds of event may be unknown"

enum reader_choice {
	READER_AUTO,
	READER_BABELTRACE
};

/* Adds the streams of every trace. One that cannot be read is a warning, unless all are. */
bool ctf_open(const GPtrArray *folders, enum reader_choice reader, struct intake *intake,
	      GError **error);

/* Fills in what the metadata says of the host, the tracer and the clock. */
void ctf_describe(struct source *source, const struct metadata *metadata, struct sources *sources);

/* The two readers. `parts` is an array of struct trace_part. */
bool direct_open(const GArray *parts, struct source *source, struct intake *intake, GError **error);
bool babeltrace_open(const GArray *parts, struct source *source, struct intake *intake,
		     GError **error);
