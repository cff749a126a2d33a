/*
 * Slices, marks and counters on tracks, which Chrome's JSON and Perfetto's track events both have.
 */
#pragma once

#include "input/files/recording.h"

struct slice_thread {
	int64_t tid, pid;
	const char *name; /* interned, or NULL */
	bool is_used;
};

struct slice_threads {
	GHashTable *by_key, *tids, *process_names;
	int64_t made_up;
	int64_t end; /* of the slice that ends last */
};

struct slice_threads slice_threads_new(void);

/* Adds the threads' names, which a file may give at any point, and frees them. */
void slice_threads_finish(struct slice_threads *threads, struct recording *recording);

/*
 * The thread for a track. It gets a made-up tid if this one is no tid, or another process has it.
 */
struct slice_thread *slice_thread_for(struct slice_threads *threads, uint64_t key, int64_t pid,
				      int64_t tid);
void slice_thread_name(struct slice_thread *thread, struct slice name);
void slice_process_name(struct slice_threads *threads, int64_t pid, struct slice name);

/*
 * Begins the event for one of Chrome's phases. False if `thread` is NULL, or ttop has no use for
 * it.
 */
bool slices_begin_phase(struct recording *recording, char phase, struct slice_thread *thread,
			struct slice name);
void slices_add_duration(struct recording *recording, struct slice_threads *threads, int64_t ts,
			 int64_t dur);

/* A whole event. */
bool slices_add_counter(struct recording *recording, struct slice name, double value, int64_t ts);
