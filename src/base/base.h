/* What every file needs: the standard types, GLib and the value that means "unknown". */
#pragma once

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* An unknown integer. Users see it as NULL. */
#define NONE INT64_MIN

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* Later than any event, yet safe to add another time to. */
#define FOREVER (INT64_MAX / 4)

/* For the indexer's inner loop, where the compiler's own choice is measurably worse. */
#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define NEVER_INLINE __attribute__((noinline))

/* Arithmetic on numbers from a file, which may be anything: it wraps instead of overflowing. */
static inline int64_t wrapping_add(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_sub(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline bool is_time(int64_t ns)
{
	return ns >= 0 && ns <= FOREVER;
}

static inline int compare_ints(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}
