/*
 * The walk goes forward in time with an explicit stack. A frame says "until this time, follow that
 * thread". Since time only advances, each lane is read once, in order.
 */
#include "analysis/path.h"

#include "analysis/clues.h"
#include "analysis/timeouts.h"
#include "base/intmap.h"
#include "store/lane_reader.h"

#define MAX_OPEN_LANES 2048
#define REMEMBERED_LOOPS 32
#define MAX_SUMS 100000
#define STEPS_WORTH_A_SUM 16

/* How far back to look for the start of a relay's run: it may have been preempted meanwhile. */
#define MAX_RELAY_STEPS 256

const char *const path_state_names[] = { "running", "preempted", "interrupted", "timer", "disk",
					 "network", "blocked",   "unknown",     NULL };

struct frame {
	int64_t thread, until;
	int64_t woke_at; /* when it woke the frame below. Its own waits must end before that. */
	uint8_t evidence;
	int64_t through;
	struct blame blame; /* the winner among the waits that led here */
	int64_t victim;
};

struct path {
	struct store *store;
	const struct clues *clues;
	GArray *stack;
	GHashTable *lanes;
	struct intmap guest_cpus; /* for a vCPU thread, its CPU plus one */
	int64_t now;
	bool is_rough; /* only who runs matters, and not where or how certainly */
	struct path_row pending, out;
	struct lane_reader *last[LANE_KINDS]; /* spares most look-ups */
	struct loop {
		int64_t thread;
		struct interval last;
	} loops[REMEMBERED_LOOPS]; /* of time-outs, so that each is read to its end once */
};

static void reader_free(void *reader)
{
	lane_reader_clear(reader);
	g_free(reader);
}

static struct lane_reader *reader_for(struct path *path, enum lane_kind kind, int64_t owner)
{
	int64_t id = lane_id(kind, owner);
	struct lane_reader *reader = path->last[kind] && path->last[kind]->id == id
					     ? path->last[kind]
					     : g_hash_table_lookup(path->lanes, &id);

	if (!reader) {
		if (g_hash_table_size(path->lanes) >= MAX_OPEN_LANES) {
			g_hash_table_remove_all(path->lanes);
			memset(path->last, 0, sizeof path->last);
		}
		reader = g_new(struct lane_reader, 1);
		lane_reader_init(reader, path->store, id);
		g_hash_table_insert(path->lanes, &reader->id, reader);
	}
	return path->last[kind] = reader;
}

/* A copy, because looking at one lane may close another. Outside a lane, the state is unknown. */
static struct interval interval_at(struct path *path, enum lane_kind kind, int64_t owner,
				   int64_t ts)
{
	const struct interval *found = lane_seek(reader_for(path, kind, owner), ts);

	if (found && found->ts <= ts)
		return *found;
	return (struct interval){ ts,
				  found ? found->ts : FOREVER,
				  { STATE_UNKNOWN, EVIDENCE_UNKNOWN, .cpu = NO_CPU } };
}

static enum path_state wait_state(const struct interval_info *info)
{
	switch (info->source) {
	case WAKE_TIMER:
		return PATH_TIMER;
	case WAKE_DISK:
		return PATH_DISK;
	case WAKE_NETWORK:
		return PATH_NETWORK;
	default:
		return PATH_BLOCKED;
	}
}

static enum path_state state_of(const struct interval_info *info)
{
	if (state_is_wait(info->state))
		return wait_state(info);
	if (info->state == STATE_READY)
		return PATH_PREEMPTED;
	if (info->state == STATE_IRQ && info->source != WAKE_THREAD)
		return PATH_INTERRUPTED;
	return info->state == STATE_UNKNOWN ? PATH_UNKNOWN : PATH_RUNNING;
}

/* When a kernel thread that passes on interrupts was woken for the run in which `ts` lies. */
static int64_t relay_start(struct path *path, int64_t relay, int64_t floor, int64_t ts)
{
	for (int step = 0; step < MAX_RELAY_STEPS && ts > floor; step++) {
		struct interval before = interval_at(path, LANE_THREAD, relay, ts - 1);

		if (state_is_wait(before.info.state) || before.info.state == STATE_UNKNOWN)
			break;
		ts = before.ts;
	}
	return MAX(ts, floor);
}

static void push(struct path *path, struct frame frame)
{
	g_array_append_val(path->stack, frame);
}

/* When the wait's timer was due, or else when it began. */
static int64_t due_of(const struct interval *wait)
{
	int64_t late = info_detail(&wait->info, WAKE_TIMER);

	return late == NONE ? wait->ts : wait->end - late;
}

/*
 * Whether the frame's thread was woken before it woke the frame below. A cut gives one end to all
 * the waits that outlast it, but there too a waker was woken first, unless it is on the stack.
 */
static bool ends_first(const struct path *path, struct frame frame, const struct interval *wait)
{
	if (wait->end != frame.woke_at || !outlasts_cut(path->store->catalog, wait->end))
		return wait->end < frame.woke_at;
	for (guint i = 0; i < path->stack->len; i++)
		if (g_array_index(path->stack, struct frame, i).thread == wait->info.peer)
			return false;
	return true;
}

/* Goes over to the waker if there is one. Else shortens *until to where its part begins. */
static bool follow_waker(struct path *path, struct frame frame, const struct interval *wait,
			 int64_t *until)
{
	const struct interval_info *info = &wait->info;

	if (!info->peer || info->peer == frame.thread || !ends_first(path, frame, wait) ||
	    !catalog_thread(path->store->catalog, info->peer))
		return false;
	int64_t flight = info_detail(info, WAKE_NETWORK), sent = wait->end - MAX(flight, 0);

	if (sent <= path->now)
		return false;
	*until = MIN(*until, sent);
	if (flight == NONE && info->source != WAKE_THREAD && info->source != WAKE_FORK) {
		int64_t start =
			relay_start(path, info->peer, MAX(path->now, due_of(wait)), wait->end);

		if (start > path->now) {
			*until = MIN(*until, start);
			return false;
		}
	}
	push(path, (struct frame){ info->peer, *until, sent, MAX(frame.evidence, info->evidence),
				   info->object ? info_object(info) : frame.through, frame.blame,
				   frame.victim });
	return true;
}

/* A time-out in a loop goes over to whoever ended the loop. What its timer was late by does not. */
static bool follow_loop(struct path *path, struct frame frame, const struct interval *wait,
			int64_t until)
{
	struct loop *loop = &path->loops[frame.thread % REMEMBERED_LOOPS];
	int64_t due = info_detail(&wait->info, WAKE_TIMER) == NONE ? wait->end : due_of(wait);

	if (path->is_rough || path->now >= due || !is_timeout(path->store, wait))
		return false;
	if (loop->thread != frame.thread || loop->last.end < wait->end)
		*loop = (struct loop){ frame.thread,
				       timeout_loop_end(path->store, frame.thread, wait) };
	until = MIN(until, due);
	frame.evidence = MAX(frame.evidence, EVIDENCE_INFERRED);
	return loop->last.info.source == WAKE_THREAD &&
	       follow_waker(path, frame, &loop->last, &until);
}

/* Splits time spent ready by who held the CPU. */
static void name_culprit(struct path *path, struct path_row *row, int64_t *until)
{
	struct interval held = interval_at(path, LANE_CPU, row->cpu, path->now);

	/* A guest's CPU may itself be waiting for one of its host's. */
	if (held.info.state == STATE_READY && held.info.cpu >= 0) {
		*until = MIN(*until, held.end);
		held = interval_at(path, LANE_CPU, row->cpu = held.info.cpu, path->now);
	}
	*until = MIN(*until, held.end);
	row->culprit = held.info.label == row->head.thread ? 0 : held.info.label;
	row->object = held.info.object;

	int64_t inner = (int64_t)intmap_get(&path->guest_cpus, (uint64_t)row->culprit) - 1;

	if (inner >= 0) {
		held = interval_at(path, LANE_CPU, inner, path->now);
		*until = MIN(*until, held.end);
		row->culprit = held.info.label ? held.info.label : row->culprit;
	}
}

/* The frame's thread runs until `ts`. Gives the time when it stops, or the frame ends. */
static int64_t end_of_run(struct path *path, struct frame frame, int64_t ts)
{
	const unsigned running = state_bit(STATE_USER) | state_bit(STATE_SYSCALL);
	const struct interval *last = lane_seek_past(reader_for(path, LANE_THREAD, frame.thread),
						     ts - 1, frame.until, running);

	return !last ? ts : running & state_bit(last->info.state) ? frame.until : MAX(last->ts, ts);
}

/* Lets the interval's own cause compete with the frame's. Returns until when the result holds. */
static int64_t weigh_cause(const struct path *path, const struct thread_entry *thread,
			   const struct interval *interval, struct frame *frame)
{
	if (path->is_rough)
		return interval->end;

	struct claim claim = cause_of(path->clues, thread, interval, path->now, frame->until);

	if (claim.blame.cause && (!frame->blame.cause || claim.blame.cause <= frame->blame.cause)) {
		frame->blame = claim.blame;
		frame->victim = thread->id;
	}
	return claim.until;
}

/* Takes one step: to another thread, or else over one stretch, which it puts in `row`. */
static bool step(struct path *path, struct frame frame, struct path_row *row)
{
	const struct thread_entry *thread = catalog_thread(path->store->catalog, frame.thread);

	if (path->now < thread->ts && thread->parent > 0) {
		push(path, (struct frame){ thread->parent, MIN(frame.until, thread->ts),
					   MIN(frame.woke_at, thread->ts + 1), frame.evidence,
					   frame.through, frame.blame, frame.victim });
		return false;
	}
	struct interval interval = interval_at(path, LANE_THREAD, frame.thread, path->now);
	const struct interval_info *info = &interval.info;
	int64_t until = weigh_cause(path, thread, &interval, &frame);

	until = MIN(until, frame.until);
	if (state_is_wait(info->state) && (follow_loop(path, frame, &interval, until) ||
					   follow_waker(path, frame, &interval, &until)))
		return false;
	*row = (struct path_row){ .head = { path->now, 0, frame.thread, 0 },
				  .state = state_of(info),
				  .object = info->state == STATE_READY ? 0 : info_object(info),
				  .syscall = info->label,
				  .cpu = info->cpu,
				  .evidence = MAX(frame.evidence, info->evidence),
				  .through = frame.through,
				  .late = NONE,
				  .sector = info_detail(info, WAKE_DISK),
				  .cause = frame.blame.cause,
				  .cause_culprit = frame.blame.culprit,
				  .cause_object = (int32_t)frame.blame.object,
				  .cause_evidence = frame.blame.evidence,
				  .victim = frame.victim };
	if (info_detail(info, WAKE_TIMER) != NONE)
		row->late = MAX(until - MAX(due_of(&interval), path->now), 0);
	if (path->is_rough && row->state == PATH_RUNNING)
		until = end_of_run(path, frame, until);
	else if (!path->is_rough && row->state == PATH_PREEMPTED && info->cpu != NO_CPU)
		name_culprit(path, row, &until);
	else if (row->state == PATH_RUNNING)
		row->object = row->syscall = 0;
	else if (state_is_wait(info->state))
		row->cpu = NO_CPU;
	row->head.dur = until - path->now;
	path->now = until;
	return true;
}

static bool next_stretch(struct path *path, struct path_row *row)
{
	while (path->stack->len && !path->store->error) {
		struct frame top = g_array_index(path->stack, struct frame, path->stack->len - 1);

		if (path->now >= top.until)
			g_array_set_size(path->stack, path->stack->len - 1);
		else if (step(path, top, row))
			return true;
	}
	return false;
}

static bool continues(const struct path_row *row, const struct path_row *next)
{
	return row->head.thread == next->head.thread && row->state == next->state &&
	       row->object == next->object && row->syscall == next->syscall &&
	       row->culprit == next->culprit && row->cpu == next->cpu &&
	       row->evidence == next->evidence && row->through == next->through &&
	       row->late == NONE && next->late == NONE && row->sector == next->sector &&
	       row->cause == next->cause && row->cause_culprit == next->cause_culprit;
}

const struct path_row *path_next(struct path *path)
{
	if (!path->pending.head.dur && !next_stretch(path, &path->pending))
		return NULL;
	path->out = path->pending;
	for (;;) {
		path->pending.head.dur = 0;
		if (!next_stretch(path, &path->pending) || !continues(&path->out, &path->pending))
			return &path->out;
		path->out.head.dur += path->pending.head.dur;
	}
}

struct path *path_open(struct store *store, int64_t thread, int64_t from, int64_t to)
{
	struct path *path = g_new0(struct path, 1);

	path->store = store;
	path->clues = clues_of(store);
	path->stack = g_array_new(FALSE, FALSE, sizeof(struct frame));
	path->lanes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, reader_free);
	path->now = from;
	for (int64_t i = 0; i < (int64_t)catalog_count(store->catalog, ROWS_CPUS); i++) {
		const struct cpu_row *cpu = catalog_row(store->catalog, ROWS_CPUS, i);

		if (cpu->vcpu && cpu->id >= 0)
			intmap_set(&path->guest_cpus, (uint64_t)cpu->vcpu, (uint64_t)cpu->id + 1);
	}
	if (catalog_thread(store->catalog, thread))
		push(path, (struct frame){ thread, to, INT64_MAX });
	return path;
}

void path_free(struct path *path)
{
	g_hash_table_unref(path->lanes);
	g_array_unref(path->stack);
	intmap_clear(&path->guest_cpus);
	g_free(path);
}

static bool is_same_process(const struct thread_entry *a, const struct thread_entry *b)
{
	return a == b || (a->pid == b->pid && a->pid != NO_PID && a->host == b->host);
}

/* What ran on the path of one wait. */
struct wait_sum {
	uint64_t key;
	int64_t thread, ts, end;
	int64_t running, steps;
	int64_t least_pid, most_pid;
};

struct path_sums {
	GMutex lock;
	GHashTable *waits;
};

struct path_sums *path_sums_new(void)
{
	struct path_sums *sums = g_new0(struct path_sums, 1);

	g_mutex_init(&sums->lock);
	sums->waits = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	return sums;
}

void path_sums_free(struct path_sums *sums)
{
	g_hash_table_unref(sums->waits);
	g_mutex_clear(&sums->lock);
	g_free(sums);
}

static int64_t process_number(const struct thread_entry *thread)
{
	return thread->pid == NO_PID ? thread->tid : thread->pid;
}

/* The sum of a wait that the frame's thread begins now, if none of it is the process `own`'s. */
static const struct wait_sum *find_sum(struct path_sums *sums, struct frame frame, int64_t now,
				       int64_t own)
{
	uint64_t key = hash_step((uint64_t)frame.thread, (uint64_t)now);

	g_mutex_lock(&sums->lock);

	const struct wait_sum *sum = g_hash_table_lookup(sums->waits, &key);

	g_mutex_unlock(&sums->lock);
	return sum && sum->thread == frame.thread && sum->ts == now && sum->end <= frame.until &&
			       sum->end < frame.woke_at &&
			       (own < sum->least_pid || own > sum->most_pid)
		       ? sum
		       : NULL;
}

static void keep_sum(struct path_sums *sums, struct wait_sum sum)
{
	sum.key = hash_step((uint64_t)sum.thread, (uint64_t)sum.ts);
	g_mutex_lock(&sums->lock);
	if (g_hash_table_size(sums->waits) < MAX_SUMS &&
	    !g_hash_table_contains(sums->waits, &sum.key))
		g_hash_table_add(sums->waits, g_memdup2(&sum, sizeof sum));
	g_mutex_unlock(&sums->lock);
}

static void add_sum(struct wait_sum *sum, struct wait_sum part)
{
	sum->running += part.running;
	sum->steps += part.steps;
	sum->least_pid = MIN(sum->least_pid, part.least_pid);
	sum->most_pid = MAX(sum->most_pid, part.most_pid);
}

/* Follows the wait on the stack. Returns how much of what ran was of other processes. */
static int64_t sum_wait(struct path *path, const struct thread_entry *thread,
			struct path_sums *sums, struct wait_sum *sum)
{
	struct path_row row;
	int64_t own = 0;

	while (path->stack->len && !path->store->error) {
		struct frame top = g_array_index(path->stack, struct frame, path->stack->len - 1);
		const struct wait_sum *known =
			path->now < top.until
				? find_sum(sums, top, path->now, process_number(thread))
				: NULL;

		if (known) {
			add_sum(sum, *known);
			path->now = known->end;
		} else if (path->now >= top.until) {
			g_array_set_size(path->stack, path->stack->len - 1);
		} else if (step(path, top, &row) && row.state == PATH_RUNNING) {
			const struct thread_entry *runner =
				catalog_thread(path->store->catalog, row.head.thread);

			own += is_same_process(runner, thread) ? row.head.dur : 0;
			add_sum(sum, (struct wait_sum){ .running = row.head.dur,
							.steps = 1,
							.least_pid = process_number(runner),
							.most_pid = process_number(runner) });
		}
	}
	return sum->running - own;
}

int64_t path_delegated(struct store *store, const struct thread_entry *thread, int64_t from,
		       int64_t to, struct path_sums *sums)
{
	struct path *path = path_open(store, 0, from, to);
	int64_t total = 0;

	path->is_rough = true;
	for (int64_t ts = from; ts < to;) {
		const struct interval *wait = lane_seek_past(
			reader_for(path, LANE_THREAD, thread->id), ts, to, WAKEFUL_STATES);

		if (!wait || wait->ts >= to)
			break;

		const struct thread_entry *waker =
			state_is_wait(wait->info.state)
				? catalog_thread(store->catalog, wait->info.peer)
				: NULL;
		bool is_whole = wait->end <= to;

		path->now = MAX(wait->ts, ts);
		ts = MIN(wait->end, to);
		if (!waker || is_same_process(waker, thread))
			continue;

		struct wait_sum sum = {
			0, thread->id, path->now, ts, .least_pid = INT64_MAX, .most_pid = INT64_MIN
		};

		push(path, (struct frame){ thread->id, ts, INT64_MAX });
		total += sum_wait(path, thread, sums, &sum);
		if (is_whole && sum.steps >= STEPS_WORTH_A_SUM)
			keep_sum(sums, sum);
	}
	path_free(path);
	return total;
}
