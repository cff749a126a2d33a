/* Watches the sources of an input that is open with `is_followed`, and extends it as they grow. */
#pragma once

#include "base/error.h"
#include "input/input.h"

struct follower;

/*
 * `first` is what was found under `sources`. The arguments outlive the follower, and it the input.
 */
struct follower *follower_new(const char *const *sources, const struct discovery *first,
			      const struct input_options *options);
void follower_free(struct follower *follower);

/*
 * Waits until the input may have more to give. Fails with ERROR_OUTDATED if the sources have
 * changed in a way that cannot be appended to what was read.
 */
bool follower_await(struct follower *follower, struct input *input, GError **error);

/* Whether there is anything under `sources` to read yet. */
bool follower_sees_events(const char *const *sources);
