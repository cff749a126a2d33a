/* Where in its code a thread was: from recorded stacks, or else from its traced calls. */
#pragma once

#include "query/column.h"
#include "store/lane.h"

/* Each of these appends site ids to `sites`, an array of uint32_t, innermost first. */

/* A stack as a record holds it, without the tracer's own frames. */
void stack_unpack(struct store *store, int64_t frames, GArray *sites);

/* The traced calls that a thread is in. */
void stack_of_calls(struct store *store, int64_t thread, int64_t ts, GArray *sites);

/* The same, or else the sample nearest to `ts`. */
void stack_of_runner(struct store *store, int64_t thread, int64_t ts, GArray *sites);

/* Where a thread went to sleep, and where its waker woke it, for the wait that holds `ts`. */
void stack_of_sleeper(struct store *store, int64_t thread, int64_t ts, GArray *sites);
void stack_of_waker(struct store *store, int64_t thread, int64_t ts, GArray *sites);

/* Where a clue's thread was at its end; if inferred, without the interrupt that then came. */
void stack_of_clue(struct store *store, const struct clue_record *clue, GArray *sites);

/* A JSON array of names, or "inner < outer". False if there are no sites. */
bool stack_render(struct store *store, const GArray *sites, enum notation notation, GString *out);

typedef void (*stack_finder)(struct store *store, int64_t thread, int64_t ts, GArray *sites);

/* Appends `lead` and the few frames that say most, with the first one's line, if there are any. */
bool stack_describe(GString *out, struct store *store, stack_finder find, int64_t thread,
		    int64_t ts, const char *lead);

/* Appends `lead` and the function that most of a thread's samples in [from, to) are in, if any. */
bool samples_describe(GString *out, struct store *store, int64_t thread, int64_t from, int64_t to,
		      const char *lead);

const char *site_name(struct store *store, int64_t site);

/* For columns: of a site in `slot`, and of the wait that a row starts in. */
int64_t get_site_name(struct store *store, const int64_t *row, size_t slot);
int64_t get_site_place(struct store *store, const int64_t *row, size_t slot);
int64_t get_site_module(struct store *store, const int64_t *row, size_t slot);
bool render_sleeper_stack(struct store *store, const int64_t *row, enum notation notation,
			  GString *out);
bool render_waker_stack(struct store *store, const int64_t *row, enum notation notation,
			GString *out);

/* clang-format off */
#define WAIT_STACK_COLUMNS(rank) \
	{ "stack", CELL_TEXT, UNIT_TEXT, SLOT_THREAD, rank, "JSON of where it went to sleep, innermost first", \
	  .render = render_sleeper_stack }, \
	{ "waker_stack", CELL_TEXT, UNIT_TEXT, SLOT_THREAD, RANK_HIDDEN, "The same for where its waker woke it", \
	  .render = render_waker_stack }
/* clang-format on */
