#include "record/held_signals.h"

#include <errno.h>

void held_signals_begin(struct held_signals *signals)
{
	struct sigaction hangup;

	*signals = (struct held_signals){ 0 };
	sigemptyset(&signals->held);
	sigaddset(&signals->held, SIGINT);
	sigaddset(&signals->held, SIGTERM);
	sigaddset(&signals->held, SIGUSR1);
	sigaddset(&signals->held, SIGCHLD);
	/* If SIGHUP is ignored, as under nohup, leave it so. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals->held, SIGHUP);
	/* If ttop's parent left it ignored, there would be no exit status to collect. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals->held, &signals->old_mask);
}

int64_t monotonic_now(void)
{
	return g_get_monotonic_time() * MICROSECOND;
}

int held_signals_next(struct held_signals *signals, int64_t deadline)
{
	siginfo_t info;
	int number;

	do {
		int64_t left = deadline - monotonic_now();
		int64_t wait = CLAMP(left, 0, INT32_MAX * SECOND);
		struct timespec timeout = { (time_t)(wait / SECOND), (long)(wait % SECOND) };

		number = sigtimedwait(&signals->held, &info, &timeout);
	} while (number < 0 && errno == EINTR);
	if (number < 0)
		return 0;
	if (number == SIGTERM || number == SIGHUP)
		signals->fatal = number;
	signals->is_from_keyboard = number == SIGINT && info.si_code == SI_KERNEL;
	return number;
}

bool is_stop_signal(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

bool held_signals_drain(struct held_signals *signals)
{
	bool is_stopped = false;

	for (int number; (number = held_signals_next(signals, 0));)
		is_stopped |= is_stop_signal(number);
	return is_stopped;
}

void held_signals_end(struct held_signals *signals)
{
	held_signals_drain(signals);
	/* A request for a snapshot that comes too late must not kill the browser. */
	signal(SIGUSR1, SIG_IGN);
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
	if (signals->fatal)
		raise(signals->fatal);
}
