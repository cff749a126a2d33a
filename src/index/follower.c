#include "index/follower.h"

#define POLL_US 250000
/* After this long without a write, no stream is waited for. */
#define QUIET_SECONDS 10
/* A tracer may be caught between two files, so one look that makes no sense proves nothing. */
#define MAX_MISFITS 4

struct follower {
	const char *const *sources;
	const struct input_options *options;
	struct discovery *current; /* what the input now reads, once it has been extended */
	uint64_t fingerprint;
	bool is_settled; /* nothing was held back, and nothing has changed since */
};

struct follower *follower_new(const char *const *sources, const struct discovery *first,
			      const struct input_options *options)
{
	struct follower *follower = g_new0(struct follower, 1);

	*follower = (struct follower){ sources, options, .fingerprint = first->files_fingerprint };
	return follower;
}

void follower_free(struct follower *follower)
{
	if (follower)
		discovery_free(follower->current);
	g_free(follower);
}

static enum extension extend(struct follower *follower, struct input *input,
			     struct discovery *found)
{
	enum extension result =
		found ? input_extend(input, found, follower->options) : EXTENSION_REFUSED;

	if (result == EXTENSION_REFUSED) {
		discovery_free(found);
		return result;
	}
	discovery_free(follower->current);
	follower->current = found;
	follower->fingerprint = found->files_fingerprint;
	follower->is_settled = false;
	return result;
}

/*
 * CPUs move to a session's next chunk one by one, so the last one's end overlaps the next's start.
 */
static bool is_rotated(const struct discovery *found)
{
	for (guint i = 0; i < found->folders->len; i++)
		if (strstr(((const struct trace_folder *)found->folders->pdata[i])->path,
			   "/archives/"))
			return true;
	return false;
}

bool follower_await(struct follower *follower, struct input *input, GError **error)
{
	for (int misfits = 0; misfits < MAX_MISFITS; g_usleep(POLL_US)) {
		struct discovery *found = discover(follower->sources, NULL);

		progress_beat(follower->options->progress);
		if (!found || found->files_fingerprint != follower->fingerprint) {
			enum extension result = extend(follower, input, found);

			if (result == EXTENSION_DONE)
				return true;
			misfits = result == EXTENSION_REFUSED ? misfits + 1 : MAX_MISFITS;
			continue;
		}

		bool is_quiet = ABS(g_get_real_time() / G_USEC_PER_SEC - found->written_at) >=
					QUIET_SECONDS &&
				!is_rotated(found);

		discovery_free(found);
		if (is_quiet && !follower->is_settled) {
			input_release(input);
			follower->is_settled = true;
			return true;
		}
	}
	return fail(error, ERROR_OUTDATED, "%s: the trace has changed, and not only at its end",
		    follower->sources[0]);
}

bool follower_sees_events(const char *const *sources)
{
	struct discovery *found = discover(sources, NULL);
	bool any = found && !found->folders->len;

	for (guint i = 0; found && i < found->folders->len; i++) {
		const GPtrArray *files =
			((const struct trace_folder *)found->folders->pdata[i])->files;

		for (guint j = 0; j < files->len; j++)
			any |= ((const struct trace_file *)files->pdata[j])->size > 0;
	}
	discovery_free(found);
	return any;
}
