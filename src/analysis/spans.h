/* Pairs each event that begins something with the one that ends it. */
#pragma once

#include "query/table.h"

struct span {
	struct head head; /* its id is the first event's number, and its thread the second's */
	int64_t period;   /* since the one before began, or NONE */
	int64_t key;      /* the value of its id field, if that is a number; else NONE */
	int64_t name;     /* a GQuark: what "*" stood for, or else the first event's name */
	int64_t depth;    /* among those with its key */
};

/*
 * The names may hold one "*", which must stand for the same in both. Events pair by `field` or,
 * if that is NULL, by thread; by CPU where they name none. With no `end`, each event ends the span
 * of the one before.
 */
struct pairing {
	const char *begin, *end, *field;
};

/* Reads a pairing from three arguments of a table function, starting at `first`. */
struct pairing pairing_of(const struct scan *scan, size_t first);

/* Fails if the trace has no such events, or they lack the field. */
bool pairing_check(struct store *store, struct pairing pairing, GError **error);

/* An array of struct span, in the order in which they end. */
GArray *spans_find(struct store *store, const struct scan *scan, struct pairing pairing);
