#include "analysis/cells.h"

#include "analysis/clues.h"

#define STEPS_IN_CELL 12

int grid_column(struct grid grid, int64_t ts)
{
	if (ts < grid.from || ts >= grid.to)
		return ts < grid.from ? -1 : grid.columns;
	int column = (int)((double)(ts - grid.from) / (double)(grid.to - grid.from) * grid.columns);

	while (column > 0 && grid_time(grid, column) > ts)
		column--;
	while (column + 1 < grid.columns && grid_time(grid, column + 1) <= ts)
		column++;
	return column;
}

static bool lies_within(const struct catalog *catalog, const struct thread_entry *thread,
			int64_t from, int64_t to)
{
	return thread->ts >= from && thread->end <= to &&
	       thread->end == thread_end(catalog, thread);
}

struct lane_totals thread_totals(struct store *store, const struct thread_entry *thread,
				 int64_t from, int64_t to)
{
	struct lane_totals totals = { 0 };

	if (thread->ts >= to || thread_end(store->catalog, thread) <= from)
		return totals;
	if (!lies_within(store->catalog, thread, from, to))
		return lane_totals_over(store, lane_id(LANE_THREAD, thread->id), from, to);
	thread_list_times(catalog_threads(store->catalog), thread, totals.time);
	return totals;
}

static void add_totals(struct lane_totals *sum, const int64_t *time, double area)
{
	for (size_t i = 0; i < STATE_COUNT; i++)
		sum->time[i] = wrapping_add(sum->time[i], time[i]);
	sum->area_in_chunk += area;
}

/* A lane's state at one instant. */
struct sample {
	struct lane_totals totals;
	uint32_t label;
	int64_t value;
};

static struct sample sample_at(struct lane_reader *reader, int64_t ts)
{
	struct sample sample = { 0 };
	const struct interval *interval = &reader->decoder.interval;

	/* A change at a column's first instant belongs to that column. */
	if (reader->id % LANE_KINDS >= LANE_COUNTER) {
		lane_seek(reader, ts - 1);
		sample.value = reader->loaded && interval->ts < ts ? interval->info.value : 0;
	}
	sample.totals = lane_totals_at(reader, ts);
	if (reader->loaded && interval->ts <= ts && ts < interval->end)
		sample.label = interval->info.label;
	return sample;
}

/* The column nearest to `ts`, found without a slow division. `edges` come from grid_time(). */
static int column_at(const int64_t *edges, int columns, int64_t ts)
{
	int first = 0;

	for (int count = columns; count > 1; count -= count / 2)
		first += edges[first + count / 2] <= ts ? count / 2 : 0;
	return first;
}

/* Where a walk along a single lane has got to. */
struct walk {
	struct lane_reader *reader;
	const struct thread_entry *thread; /* or NULL */
	int32_t cpu;                       /* where the thread last ran, if that is known */
	struct lane_reader runner;         /* for a CPU: on the lane of the thread that it runs */
};

static void note_thread(struct walk *walk, const struct interval *at, int64_t to, struct cell *cell)
{
	const struct interval_info *info = &at->info;

	if (state_is_wait(info->state) && at->end < to && info->peer)
		cell->waker = info->peer;
	if (state_is_on_cpu(info->state) && walk->cpu >= 0 && info->cpu != walk->cpu)
		cell->moved_to = info->cpu;
	if (info->state != STATE_READY)
		walk->cpu = info->state == STATE_UNKNOWN ? NO_CPU : info->cpu;
}

static void note_longest(const struct walk *walk, const struct interval *longest, int64_t ts,
			 struct cell *cell)
{
	cell->main_label = longest->info.label;
	if (!walk->thread || state_is_on_cpu(longest->info.state))
		return;

	struct blame blame = blame_at(clues_of(walk->reader->store), walk->thread, longest,
				      MAX(ts, longest->ts));

	cell->cause = blame.cause;
	cell->peer = blame.cause ? (blame.culprit == (uint32_t)walk->thread->id ? 0 : blame.culprit)
		     : state_is_wait(longest->info.state) ? longest->info.peer
							  : 0;
}

/* A CPU's lane does not say whether its thread is in the kernel. */
static void note_mode(struct walk *walk, int64_t from, int64_t to, struct cell *cell)
{
	struct store *store = walk->reader->store;
	const struct thread_entry *thread = catalog_thread(store->catalog, cell->main_label);

	if (!thread || thread->flags & THREAD_KERNEL) {
		cell->is_in_kernel = thread != NULL;
		return;
	}
	if (walk->runner.id != lane_id(LANE_THREAD, thread->id)) {
		lane_reader_clear(&walk->runner);
		lane_reader_init(&walk->runner, store, lane_id(LANE_THREAD, thread->id));
	}

	struct lane_totals before = lane_totals_at(&walk->runner, from),
			   after = lane_totals_at(&walk->runner, to);

	cell->is_in_kernel = after.time[STATE_SYSCALL] - before.time[STATE_SYSCALL] >
			     after.time[STATE_USER] - before.time[STATE_USER];
}

/*
 * An interval that ends just as the cell begins is read too, since its wake-up falls in the cell.
 */
static void look_inside(struct walk *walk, int64_t from, int64_t to, struct cell *cell)
{
	const struct interval *at = lane_seek(walk->reader, from - 1);
	struct interval longest = { 0 };
	int64_t most = 0;
	uint32_t label = at && at->ts < from ? at->info.label : 0;

	for (int step = 0; at && at->ts < to;
	     at = at->end < to ? lane_seek(walk->reader, at->end) : NULL) {
		int64_t time = MIN(at->end, to) - MAX(at->ts, from);

		if ((cell->is_crowded = ++step > STEPS_IN_CELL)) {
			walk->cpu = NO_CPU;
			break;
		}
		cell->is_relabelled |= at->info.label != label;
		label = at->info.label;
		if (walk->thread)
			note_thread(walk, at, to, cell);
		if (time > most && (walk->thread || label)) {
			most = time;
			longest = *at;
		}
	}

	if (most)
		note_longest(walk, &longest, from, cell);
	if (walk->reader->id % LANE_KINDS == LANE_CPU && !cell->is_crowded)
		note_mode(walk, from, to, cell);
}

/* Adds one lane to the cells. `labelled` is false when several lanes share them. */
static void add_lane(struct store *store, int64_t lane, struct grid grid, const int64_t *edges,
		     struct lane_totals *sums, struct cell *cells, bool labelled)
{
	const struct thread_entry *thread =
		lane % LANE_KINDS == LANE_THREAD ? catalog_thread(store->catalog, lane / LANE_KINDS)
						 : NULL;
	struct lane_reader reader;

	if (thread && (thread->ts >= grid.to || thread_end(store->catalog, thread) < grid.from))
		return;

	int first = thread ? column_at(edges, grid.columns, thread->ts) : 0;

	/*
	 * A thread whose whole life lies in one column is summed from the catalog, without reading
	 * its lane.
	 */
	if (thread && lies_within(store->catalog, thread, edges[first], edges[first + 1])) {
		int64_t time[STATE_COUNT];

		thread_list_times(catalog_threads(store->catalog), thread, time);
		add_totals(&sums[first], time, 0);
		return;
	}

	int last = thread ? column_at(edges, grid.columns, thread_end(store->catalog, thread))
			  : grid.columns - 1;

	lane_reader_init(&reader, store, lane);
	struct sample before = sample_at(&reader, edges[first]);
	struct walk walk = { &reader, thread, NO_CPU };

	for (int column = first; column <= last; column++) {
		if (labelled)
			look_inside(&walk, edges[column], edges[column + 1], &cells[column]);

		struct sample after = sample_at(&reader, edges[column + 1]);
		struct lane_totals change = lane_totals_between(&before.totals, &after.totals);

		add_totals(&sums[column], change.time, change.area_in_chunk);
		cells[column].rise =
			wrapping_add(cells[column].rise, wrapping_sub(after.value, before.value));
		cells[column].is_relabelled |= cells[column].is_crowded && change.relabels;
		if (labelled && !change.relabels) {
			cells[column].label = before.label;
			cells[column].label_joins =
				column > first && cells[column - 1].label == before.label;
		}
		before = after;
	}
	lane_reader_clear(&walk.runner);
	lane_reader_clear(&reader);
}

/*
 * The threads of a large group lie far apart in memory, so summing them is bound by cache misses.
 * GCC drops the call of a function that only prefetches, unless it is inlined first.
 */
static ALWAYS_INLINE void prefetch_members(const struct catalog *catalog, const int64_t *lanes,
					   size_t left)
{
	enum {
		LEAD = 8
	};

	if (left <= (size_t)2 * LEAD)
		return;

	const struct thread_entry *near = catalog_thread(catalog, lanes[LEAD] / LANE_KINDS);
	const struct thread_entry *far =
		catalog_thread(catalog, lanes[(size_t)2 * LEAD] / LANE_KINDS);

	if (far) {
		__builtin_prefetch(far);
		__builtin_prefetch(&far->flags); /* an entry may span two cache lines */
	}
	if (near)
		__builtin_prefetch(catalog_threads(catalog)->packed.data + near->packed);
}

static enum state greatest(const int64_t *time, enum state first, enum state last)
{
	enum state best = first;

	for (enum state state = first; state <= last; state++)
		best = time[state] > time[best] ? state : best;
	return best;
}

static void summarise(struct cell *cell, const struct lane_totals *sum, int64_t length,
		      bool is_crowd)
{
	const int64_t *time = sum->time;
	int64_t on_cpu = time_on_cpu(time);
	enum state other = greatest(time, STATE_READY, STATE_IDLE);

	/*
	 * In a group some thread is always asleep, so sleep leads only if no member did anything
	 * else.
	 */
	if (is_crowd && (on_cpu || time[STATE_READY] || time[STATE_DISK_SLEEPING]))
		other = time[STATE_READY] >= time[STATE_DISK_SLEEPING] ? STATE_READY
								       : STATE_DISK_SLEEPING;
	else if (time[STATE_UNKNOWN] > time[other] && (!is_crowd || !time[other]))
		other = STATE_UNKNOWN;
	cell->running = (uint8_t)greatest(time, STATE_USER, STATE_IRQ);
	cell->leading = on_cpu >= time[other] ? cell->running : (uint8_t)other;
	cell->is_empty = !on_cpu && !time[other];
	cell->busy = (float)((double)on_cpu / (double)MAX(length, 1));
	cell->mean = sum->area_in_chunk / (double)MAX(length, 1);
}

void cells_of_lanes(struct store *store, const int64_t *lanes, size_t count, struct grid grid,
		    struct cell *cells, struct progress *progress)
{
	g_autofree struct lane_totals *sums = g_new0(struct lane_totals, (size_t)grid.columns);
	g_autofree int64_t *edges = g_new0(int64_t, (size_t)grid.columns + 1);

	for (int column = 0; column < grid.columns; column++)
		cells[column] = (struct cell){ .moved_to = NO_CPU };
	for (int column = 0; column <= grid.columns; column++)
		edges[column] = grid_time(grid, column);

	for (size_t i = 0; i < count && !progress_cancelled(progress); i++) {
		prefetch_members(store->catalog, lanes + i, count - i);
		add_lane(store, lanes[i], grid, edges, sums, cells, count == 1);
	}
	for (int column = 0; column < grid.columns; column++)
		summarise(&cells[column], &sums[column], edges[column + 1] - edges[column],
			  count > 1);
}
