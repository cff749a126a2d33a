/*
 * Reads a store. Each thread needs a `struct store` of its own. A read that meets damage gives
 * nothing and sets `error` for good, so callers check once, when they are done.
 */
#pragma once

#include "event/block.h"
#include "store/catalog.h"

struct store_private;

struct store {
	char *path;
	struct catalog *catalog;
	GError *error;
	bool skips_searches; /* its thread must not run the causes' searches, nor wait for them */
	struct {
		uint64_t key;
		GArray *rows;
	} memo; /* the last costly result, for whoever made it */
	struct store_private *private;
};

/* Shares `catalog` if one is given, and else loads it. */
struct store *store_open(const char *path, struct catalog *catalog, GError **error);
void store_close(struct store *store);

/* For the other files of src/store. */
sqlite3 *store_database(const struct store *store);

/* The plain rows of the latest commit. The caller owns the reference. */
struct catalog *store_load_catalog(struct store *store, GError **error);
void store_set_catalog(struct store *store, struct catalog *catalog);

/* Passes on the store's error. True if there is none. */
bool store_check(const struct store *store, GError **error);
void store_damaged(struct store *store, const char *part);

/* NULL for string 0. The text is as the trace had it, and lives as long as the store. */
const char *store_string(struct store *store, int64_t id);

/* The same, with `fallback` in place of NULL. */
const char *store_string_or(struct store *store, int64_t id, const char *fallback);

/* A cut lacks the ids that it does not use. To ask store_string() for one marks it as damaged. */
bool store_has_string(struct store *store, int64_t id);

/* Like store_string_or(), for what may be a late name: see struct late_name_row. */
const char *store_name_or(struct store *store, int64_t name, const char *fallback);

/* The id of a text, or 0 if the store has no such string. */
int64_t store_find_string(struct store *store, const char *text);

/* The greatest id of a string, or 0. */
int64_t store_last_string(struct store *store);

/* A blob, unpacked. It is valid until the next one is read. */
bool store_blob(struct store *store, int64_t id, struct scanner *data);

/* The columns in `slots` of a chunk's records. `records` has room for `chunk->count`. */
bool store_records(struct store *store, const struct chunk *chunk, uint64_t slots,
		   int64_t *records);

/* A block of events, or NULL. It is valid until a few more blocks are read. */
const struct block *store_block(struct store *store, const struct chunk *chunk);

/* NULL if there is no such class. It lives as long as the store. */
const struct event_class *store_class(struct store *store, uint32_t id);

/* An event by its number, checked against its class, or NULL. Valid until a few more are read. */
const struct event *store_event(struct store *store, int64_t number);

/* Copies the lane's last chunk that starts at or before `ts`, or else its first. */
bool store_lane_chunk(struct store *store, int64_t lane, int64_t ts, int64_t *start,
		      struct bytes *chunk);

/* For a lane that seems to end before `ts`: marks the store damaged if damage hides the rest. */
void store_check_lane_end(struct store *store, int64_t lane, int64_t ts);

/*
 * Leaves a finished store in one file, which a read-only folder can hold. No one else has it open.
 */
bool store_settle(const char *path, GError **error);
