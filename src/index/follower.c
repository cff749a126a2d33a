#include "index/follower.h"

#define POLL_US 250000
/* After this long without a write, no stream is waited for. */
#define QUIET_SECONDS 10
/* A stream that ends this long before the others has ended for good, or has fallen behind. */
#define LONGEST_CUT SECOND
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

/* LTTng puts a rotated session's chunks in archives/, and numbers its snapshots after the time. */
static bool is_cut_while_recording(const struct discovery *found)
{
	for (guint i = 0; i < found->folders->len; i++) {
		const struct trace_folder *folder = found->folders->pdata[i];

		if (g_regex_match_simple("(^|/)archives/|-[0-9]{8}-[0-9]{6}-[0-9]+(/|$)",
					 folder->path, G_REGEX_RAW, 0))
			return true;
	}
	return false;
}

/*
 * Streams are cut one by one, so the next chunk or snapshot may start before this one's last event.
 * That moment is left for then, since showing it now would mean starting over.
 */
static bool may_release(const struct discovery *found, const struct input *input)
{
	return ABS(g_get_real_time() / G_USEC_PER_SEC - found->written_at) >= QUIET_SECONDS &&
	       (input_held_back(input) > LONGEST_CUT || !is_cut_while_recording(found));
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

		bool is_due = !follower->is_settled && may_release(found, input);

		discovery_free(found);
		if (is_due) {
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
