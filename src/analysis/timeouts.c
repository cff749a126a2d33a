#include "analysis/timeouts.h"

#include "base/words.h"
#include "store/lane_reader.h"

#define LONGEST_TIMEOUT (SECOND + SECOND / 10)
/*
 * Between two waits of a loop, the thread only looks around: for this long, or a tenth of a wait.
 */
#define LOOKING (2 * MILLISECOND)
#define MAX_STEPS 1000000

static const char waiting_calls[] =
	"poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2 futex "
	"futex_time64 semtimedop rt_sigtimedwait";
/* After one of these, the thread has given up or is asking someone else. */
static const char asking_calls[] = "send sendto sendmsg sendmmsg connect socket";

static bool is_in(struct store *store, const struct interval *interval, const char *calls)
{
	return interval->info.label &&
	       has_word(calls, slice_of(store_string_or(store, interval->info.label, "")));
}

static bool is_short_timer(const struct interval *wait)
{
	return state_is_wait(wait->info.state) && wait->info.source == WAKE_TIMER &&
	       wait->end - wait->ts <= LONGEST_TIMEOUT;
}

bool is_timeout(struct store *store, const struct interval *wait)
{
	return is_short_timer(wait) && is_in(store, wait, waiting_calls);
}

struct interval timeout_loop_end(struct store *store, int64_t thread, const struct interval *wait)
{
	struct interval last = *wait;
	struct lane_reader reader;
	const struct interval *at;
	int64_t busy = 0, ts = wait->end;

	lane_reader_init(&reader, store, lane_id(LANE_THREAD, thread));
	for (int step = 0;
	     step < MAX_STEPS && is_short_timer(&last) && (at = lane_seek(&reader, ts)); step++) {
		ts = at->end;
		if (state_is_wait(at->info.state) && at->info.label == wait->info.label) {
			last = *at;
			busy = 0;
			continue;
		}
		busy += at->info.state == STATE_READY ? 0 : at->end - at->ts;
		if (busy > MAX(LOOKING, (last.end - last.ts) / 10) ||
		    is_in(store, at, asking_calls))
			break;
	}
	lane_reader_clear(&reader);
	return last;
}
