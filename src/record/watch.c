#include "record/watch.h"

#include <errno.h>

void watch_begin(struct watch *watch)
{
	struct sigaction hangup;

	*watch = (struct watch){ 0 };
	sigemptyset(&watch->held);
	sigaddset(&watch->held, SIGINT);
	sigaddset(&watch->held, SIGTERM);
	sigaddset(&watch->held, SIGUSR1);
	sigaddset(&watch->held, SIGCHLD);
	/* If SIGHUP is ignored, as under nohup, leave it so. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&watch->held, SIGHUP);
	/* If ttop's parent left it ignored, there would be no exit status to collect. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &watch->held, &watch->old_mask);
}

int64_t watch_now(void)
{
	return g_get_monotonic_time() * MICROSECOND;
}

int watch_next(struct watch *watch, int64_t deadline)
{
	siginfo_t info;
	int number;

	do {
		int64_t left = deadline - watch_now();
		int64_t wait = CLAMP(left, 0, INT32_MAX * SECOND);
		struct timespec timeout = { (time_t)(wait / SECOND), (long)(wait % SECOND) };

		number = sigtimedwait(&watch->held, &info, &timeout);
	} while (number < 0 && errno == EINTR);
	if (number < 0)
		return 0;
	if (number == SIGTERM || number == SIGHUP)
		watch->fatal = number;
	watch->is_from_keyboard = number == SIGINT && info.si_code == SI_KERNEL;
	return number;
}

bool watch_is_stop(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

bool watch_drain(struct watch *watch)
{
	bool is_stopped = false;

	for (int number; (number = watch_next(watch, 0));)
		is_stopped |= watch_is_stop(number);
	return is_stopped;
}

void watch_end(struct watch *watch)
{
	watch_drain(watch);
	/* A request for a snapshot that comes too late must not kill the browser. */
	signal(SIGUSR1, SIG_IGN);
	sigprocmask(SIG_SETMASK, &watch->old_mask, NULL);
	if (watch->fatal)
		raise(watch->fatal);
}
