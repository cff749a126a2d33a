#include "base/signals.h"

#include <signal.h>

static volatile sig_atomic_t caught;
static struct progress progress;

static void note_signal(int number)
{
	caught = number;
	progress.cancelled = true;
}

void signals_catch(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		struct sigaction action = { .sa_handler = note_signal }, old;

		/*
		 * Only a second SIGINT or SIGTERM kills. SIGHUP and SIGPIPE may repeat without the
		 * user asking.
		 */
		if (numbers[i] == SIGINT || numbers[i] == SIGTERM)
			action.sa_flags = (int)SA_RESETHAND;
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	}
}

bool signals_stop_requested(void)
{
	return caught != 0;
}

struct progress *signals_progress(void)
{
	return &progress;
}

void signals_obey(void)
{
	if (!caught)
		return;
	signal(caught, SIG_DFL);
	raise(caught);
}
