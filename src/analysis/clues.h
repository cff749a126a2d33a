/* The clues of a store, and the one rule that says which cause a moment of a thread has. */
#pragma once

#include "analysis/cause.h"
#include "store/lane.h"
#include "store/store.h"

struct clues;

/*
 * Those that were stored and, for a whole store, those that the causes' searches add. A cut has
 * stored what the searches found in its source. They live as long as the store's catalog.
 */
const struct clues *clues_of(struct store *store);

/* An array of struct clue_record, in order of time. */
const GArray *clues_list(const struct clues *clues);

/* The cause that has a stretch of a thread's time. */
struct claim {
	struct blame blame;             /* all zeros if there is none */
	const struct clue_record *clue; /* the one that it rests on, or NULL */
	int64_t until;                  /* the same claim holds up to here */
};

/*
 * Of the interval's label and the clues that cover it at `ts`, the cause that is earliest in the
 * list wins. A clue lends its culprit to a label of its own cause. The claim ends by `to`, and
 * costs less the sooner that is.
 */
struct claim cause_of(const struct clues *clues, const struct thread_entry *thread,
		      const struct interval *interval, int64_t ts, int64_t to);

static inline struct blame blame_at(const struct clues *clues, const struct thread_entry *thread,
				    const struct interval *interval, int64_t ts)
{
	return cause_of(clues, thread, interval, ts, ts + 1).blame;
}

/* The claim that has most of the interval. */
struct claim cause_of_most(const struct clues *clues, const struct thread_entry *thread,
			   const struct interval *interval);

/* Whether a clue may take some of a stall's time from its label, or lend it a culprit. */
bool clues_overlap(const struct clues *clues, const struct thread_entry *thread,
		   const struct stall_record *stall);

/* A range in which no clue claims anything but late timers. It may be empty. */
struct clueless {
	int64_t from, to;
};

struct clueless clueless_around(const struct clues *clues, int64_t ts);

/* Whether the thread is one of those whose time the clue may claim. */
bool clue_may_claim(const struct catalog *catalog, const struct clue_record *clue,
		    const struct thread_entry *thread);
