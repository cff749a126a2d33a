/* Sums what each family did in each of two traces. */
#pragma once

#include "analysis/diff/families.h"

struct sums {
	int64_t count, bytes, time;
	int64_t asleep; /* a part of `time` */
	int64_t worst;
	bool is_timed; /* some row's length is known */

	/* The thread that gave the most time, and the start of its longest row or NONE. */
	int64_t thread, thread_time, ts;
};

struct tally {
	enum aspect aspect;
	const struct family *family;
	const char *item;
	struct sums sides[SIDES];
};

/* The sums of one comparison. It owns only `tallies`, from tallies_new(). Names go in `texts`. */
struct ledger {
	const struct run *runs;
	const struct families *families;
	GStringChunk *texts;
	GHashTable *tallies;
};

GHashTable *tallies_new(void);

/* Adds ASPECT_CPU and ASPECT_DELAYS, from the threads' lanes. */
void ledger_add_states(struct ledger *ledger, enum side side);

/* Adds ASPECT_CAUSES: the time that each cause claims. */
void ledger_add_causes(struct ledger *ledger, enum side side);

/* Adds one of the aspects from ASPECT_SYSCALLS to ASPECT_WAKEUPS, from its table. */
bool ledger_add_table(struct ledger *ledger, enum side side, enum aspect aspect, GError **error);

/* Adds the thread's critical path by thread and state, and its length as the item "whole". */
bool ledger_add_path(struct ledger *ledger, enum side side, const struct thread_entry *thread,
		     GError **error);
