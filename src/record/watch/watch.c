#include "record/watch/watch.h"

#include "base/error.h"
#include "base/text.h"
#include "record/folder.h"
#include "record/held_signals.h"
#include "record/tracers.h"
#include "record/watch/triggers.h"

#include <sys/wait.h>
#include <unistd.h>

#define POLL_PERIOD (250 * MILLISECOND)
/* A snapshot is taken when this share of its window lies after the trigger. */
#define AFTER_PERCENT 30
#define LONGEST_BACKOFF (600 * SECOND)

/* A catch from its trigger to the end of its review. */
struct firing {
	struct trigger *trigger; /* NULL for SIGUSR1 */
	char *reason;
	int64_t time, save_at;
	struct catch *catch; /* once it is saved */
};

struct watch {
	const struct watch_request *request;
	struct held_signals signals;
	struct tracers *tracers;
	GPtrArray *triggers;
	struct firing *pending; /* or NULL */
	GQueue saved;           /* of firings; `reviewer` works on the first */
	pid_t reviewer;         /* or 0 */
	int64_t reviewed_at;
};

static void firing_free(void *data)
{
	struct firing *firing = data;

	catch_free(firing->catch);
	g_free(firing->reason);
	g_free(firing);
}

static bool needs_problem(const struct firing *firing)
{
	return firing->trigger && firing->trigger->needs_problem;
}

/* Takes `reason`. Triggers that fire together share a snapshot, under the surest one's name. */
static void fire(struct watch *watch, struct trigger *trigger, char *reason, int64_t now)
{
	const struct watch_request *request = watch->request;
	struct firing firing = { trigger, reason, g_get_real_time() * MICROSECOND,
				 trigger ? now + request->window / 100 * AFTER_PERCENT : now };

	if (trigger && !trigger->needs_problem)
		trigger->quiet_until = now + request->interval;
	if (watch->pending &&
	    (needs_problem(&firing) || (trigger && !needs_problem(watch->pending)))) {
		g_free(reason);
		return;
	}
	g_clear_pointer(&watch->pending, firing_free);
	watch->pending = g_memdup2(&firing, sizeof firing);
}

/* A review is work too, so pressure while one runs may be ttop's own. */
static bool is_quiet(const struct watch *watch, const struct trigger *trigger, int64_t now)
{
	return now < trigger->quiet_until ||
	       (trigger->needs_problem &&
		(watch->saved.length || now < watch->reviewed_at + SECOND));
}

static void poll_triggers(struct watch *watch, int64_t now)
{
	for (guint i = 0; i < watch->triggers->len; i++) {
		struct trigger *trigger = watch->triggers->pdata[i];
		char *reason = trigger->kind->poll(trigger->state, now);

		if (!reason)
			continue;
		if (now - trigger->last_fired > watch->request->interval)
			trigger->backoff = 0;
		trigger->last_fired = now;
		if (is_quiet(watch, trigger, now))
			g_free(reason);
		else
			fire(watch, trigger, reason, now);
	}
}

static void save(struct watch *watch)
{
	const struct watch_request *request = watch->request;
	struct firing *firing = g_steal_pointer(&watch->pending);
	g_autoptr(GError) error = NULL;

	firing->catch = catch_create(request->recording.folder, firing->time,
				     firing->trigger ? firing->trigger->kind->name : "signal",
				     firing->reason, &error);
	if (firing->catch &&
	    tracers_save_window(watch->tracers, firing->catch->folder, request->window, &error)) {
		g_queue_push_tail(&watch->saved, firing);
		return;
	}
	complain("%s, but nothing could be saved: %s", firing->reason, error->message);
	if (firing->catch)
		folder_remove(firing->catch->folder);
	if (firing->trigger)
		firing->trigger->quiet_until = monotonic_now() + request->interval;
	firing_free(firing);
}

/*
 * In a group of its own, the child gets no Ctrl-C, and so finishes the last report. It is not made
 * nice, or it would never finish on a machine that is short of CPU.
 */
static G_NORETURN void review(const struct watch *watch, struct catch *catch)
{
	setpgid(0, 0);
	sigprocmask(SIG_SETMASK, &watch->signals.old_mask, NULL);

	enum verdict verdict = watch->request->review(catch, watch->request->data);

	_exit((int)(catch_write(catch, NULL) ? verdict : VERDICT_FAILED));
}

/* On a machine that is always under pressure, each look that finds nothing doubles the pause. */
static void pause_pressure(struct watch *watch, const struct firing *firing, bool is_kept)
{
	struct trigger *fired = firing->trigger;

	if (!is_kept)
		fired->backoff = MIN(MAX(2 * fired->backoff, SECOND), LONGEST_BACKOFF);
	for (guint i = 0; i < watch->triggers->len; i++) {
		struct trigger *trigger = watch->triggers->pdata[i];

		if (trigger->needs_problem && (is_kept || trigger == fired))
			trigger->quiet_until =
				watch->reviewed_at +
				(is_kept ? watch->request->interval : fired->backoff);
	}
}

static void conclude(struct watch *watch, enum verdict verdict)
{
	const struct watch_request *request = watch->request;
	struct firing *firing = g_queue_pop_head(&watch->saved);
	bool is_kept = verdict != VERDICT_NO_PROBLEM || !needs_problem(firing);
	struct catch *catch = catch_read(firing->catch->folder);

	watch->reviewer = 0;
	watch->reviewed_at = monotonic_now();
	pause_pressure(watch, firing, is_kept);
	if (!is_kept) {
		folder_remove(firing->catch->folder);
	} else if (catch) {
		complain("caught %s: %s", catch->folder,
			 catch->finding ? catch->finding : catch->reason);
		catches_limit(request->recording.folder, request->keep,
			      request->recording.max_size);
	}
	catch_free(catch);
	firing_free(firing);
}

static void poll_reviews(struct watch *watch)
{
	int status;

	if (watch->reviewer && waitpid(watch->reviewer, &status, WNOHANG) > 0)
		conclude(watch,
			 WIFEXITED(status) ? (enum verdict)WEXITSTATUS(status) : VERDICT_FAILED);
	if (watch->reviewer || !watch->saved.length)
		return;
	watch->reviewer = fork();
	if (watch->reviewer == 0)
		review(watch, ((struct firing *)g_queue_peek_head(&watch->saved))->catch);
	if (watch->reviewer < 0)
		conclude(watch, VERDICT_FAILED);
}

static void run(struct watch *watch)
{
	int64_t duration = watch->request->recording.duration;
	int64_t end = duration == NONE ? FOREVER : monotonic_now() + duration;

	complain("watching; 'kill -USR1 %d' saves a snapshot, and 'ttop %s' lists them", getpid(),
		 watch->request->recording.folder);
	for (bool is_last = false; !is_last;) {
		int number =
			held_signals_next(&watch->signals, MIN(monotonic_now() + POLL_PERIOD, end));
		int64_t now = monotonic_now();

		is_last = is_stop_signal(number) || now >= end;
		if (number == SIGUSR1)
			fire(watch, NULL, g_strdup("SIGUSR1"), now);
		poll_triggers(watch, now);
		if (watch->pending && (is_last || now >= watch->pending->save_at))
			save(watch);
		poll_reviews(watch);
	}
}

/* Another signal gives up the reports, and keeps the traces. */
static void finish_reviews(struct watch *watch)
{
	while (watch->saved.length &&
	       !is_stop_signal(held_signals_next(&watch->signals, monotonic_now() + POLL_PERIOD)))
		poll_reviews(watch);
	if (watch->reviewer) {
		kill(-watch->reviewer, SIGTERM);
		waitpid(watch->reviewer, NULL, 0);
	}
	g_queue_clear_full(&watch->saved, firing_free);
}

static bool trace(struct watch *watch, const struct profile *profile, GError **error)
{
	watch->tracers = tracers_start(&watch->request->recording, profile, error);
	if (!watch->tracers)
		return false;
	if (tracers_have_kernel(watch->tracers))
		watch->triggers = triggers_start(watch->request->triggers, error);
	else
		fail(error, ERROR_FAILED, "a watch needs to trace the kernel");

	bool good = watch->triggers;

	if (good) {
		run(watch);
		finish_reviews(watch);
		g_ptr_array_unref(watch->triggers);
	}
	return tracers_finish(watch->tracers, error) && good;
}

bool watch(const struct watch_request *request, GError **error)
{
	const char *folder = request->recording.folder;
	bool is_new = !g_file_test(folder, G_FILE_TEST_EXISTS);
	struct watch watch = { request };
	struct profile *profile = profile_for(&request->recording, error);
	bool good = profile && triggers_check(request->triggers, error) &&
		    mark_watch_folder(folder, error);

	if (good) {
		held_signals_begin(&watch.signals);
		good = trace(&watch, profile, error);
		if (!watch.reviewed_at && !good && is_new)
			folder_remove(folder);
		held_signals_end(&watch.signals);
	}
	profile_free(profile);
	return good;
}
