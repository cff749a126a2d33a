/* Everything that was found, as one stream of events in time order, counted from the first. */
#pragma once

#include "event/feed.h"
#include "input/options.h"
#include "input/stream.h"

struct input;

/* Fails if there is no event at all. `discovery` must outlive the input. */
struct input *input_open(const struct discovery *discovery, const struct input_options *options,
			 GError **error);
void input_free(struct input *input);

struct sources *input_sources(const struct input *input);

/* Epoch time of the first event, and where the last one seems to be, or 0. */
int64_t input_start(const struct input *input);
int64_t input_expected_end(const struct input *input);

/* Updates the progress that was given. */
void input_report(const struct input *input);

/*
 * The next event, valid until the next call, or NULL at the end. Gaps that open or close before it
 * go to `listener` first, and at the end so do all that are left.
 */
const struct event *input_next(struct input *input, const struct gap_listener *listener);

/* The same for as many as are at hand, up to `room`. All stay valid until the next call. */
size_t input_read(struct input *input, const struct gap_listener *listener, struct event *events,
		  size_t room);

struct lookahead input_lookahead(struct input *input);

/* From now on, input_next() stops where the slowest stream does, and leaves the gaps open. */
void input_hold_back(struct input *input);

/* How far the furthest stream reaches past the point at which the input is held back. */
int64_t input_held_back(const struct input *input);

/* Lets the input read to the end of every stream, until it is next extended. */
void input_release(struct input *input);

enum extension {
	EXTENSION_DONE,
	EXTENSION_REFUSED, /* the input is as it was */
	EXTENSION_LATE,    /* a new event belongs before those given out, so the input is of no more
			      use */
};

/*
 * Takes in what a later look at the sources found. Unless that is refused, it now reads from
 * `later`.
 */
enum extension input_extend(struct input *input, const struct discovery *later,
			    const struct input_options *options);
