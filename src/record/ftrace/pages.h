/*
 * The pages of an instance's ring buffers, on their way to a trace.dat through a file for each CPU.
 */
#pragma once

#include "record/ftrace/instance.h"

#include <stdio.h>

struct pages;

/* A page starts with a time, and then a long of the kernel's with its length. */
struct page_shape {
	size_t size, long_size;
};

/* The temporary files are in `folder`. */
struct pages *pages_open(const struct instance *instance, const char *folder, GError **error);
void pages_close(struct pages *pages);

struct page_shape pages_shape(const struct pages *pages);
guint pages_cpu_count(const struct pages *pages);

/* The bytes that are in the files. */
int64_t pages_size(const struct pages *pages);

/* The time of the earliest of their events, or NONE. */
int64_t pages_first_time(struct pages *pages);

/* Takes full pages from the kernel, at most `most` bytes for each CPU. */
bool pages_drain(struct pages *pages, int64_t most, GError **error);

/* Takes all events up to `until`, and perhaps some later ones. */
bool pages_flush(struct pages *pages, int64_t until, GError **error);

/*
 * Drops what is older than `from`, or than a CPU's last overwrite, or than its last `most` bytes.
 */
void pages_keep_latest(struct pages *pages, int64_t from, int64_t most);

/* Writes one CPU's events up to `until`. If that is FOREVER, its pages are dropped as they go. */
bool pages_copy(struct pages *pages, guint cpu, int64_t until, FILE *out);

/* How many events the kernel has overwritten or dropped. */
int64_t pages_count_lost(const struct pages *pages);
