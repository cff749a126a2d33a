#include "index/guests.h"

#include <math.h>

/* Shorter absences and silences are too common to tell anything. */
#define NOTABLE (200 * MICROSECOND)
/* How long after an entry the guest's first event may come. */
#define TOLERANCE (400 * MICROSECOND)
#define MAX_MARKS 100000
#define LONGEST 48
#define TRIED_MARKS 600
#define LEAST_MATCHES 8

/* A guest's silence, or a thread's absence from its guest: `ts` is where it ends. */
struct mark {
	int64_t ts, since;
	int64_t vector; /* of the interrupt that is injected, or handled, there; or NONE */
};

/* A CPU of any host, or a vCPU thread. */
struct runner {
	uint32_t host;
	int64_t number;  /* the CPU's, or the tid */
	int64_t current; /* a CPU's thread, or a thread's vCPU */
	int64_t last, injected;
	GArray *marks;
};

struct guests {
	GHashTable *index;
	GPtrArray *cpus, *threads;
};

/* An offset, the guest's mark at which it holds, and how well the rest agree. */
struct alignment {
	const struct runner *cpu, *thread;
	int64_t offset;
	guint anchor;
	int64_t matches, misses, clashes;
};

static void runner_free(void *runner)
{
	g_array_unref(((struct runner *)runner)->marks);
	g_free(runner);
}

struct guests *guests_new(void)
{
	struct guests *guests = g_new(struct guests, 1);

	*guests = (struct guests){ g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
				   g_ptr_array_new_with_free_func(runner_free),
				   g_ptr_array_new_with_free_func(runner_free) };
	return guests;
}

void guests_free(struct guests *guests)
{
	g_hash_table_unref(guests->index);
	g_ptr_array_unref(guests->cpus);
	g_ptr_array_unref(guests->threads);
	g_free(guests);
}

static struct runner *runner_for(struct guests *guests, GPtrArray *list, uint32_t host,
				 int64_t number)
{
	int64_t key =
		(int64_t)(((uint64_t)host * 2 + (list == guests->cpus)) << 32 | (uint32_t)number);
	struct runner *runner = g_hash_table_lookup(guests->index, &key);

	if (!runner) {
		runner = g_new(struct runner, 1);
		*runner = (struct runner){ host, number,
					   NONE, NONE,
					   NONE, g_array_new(FALSE, FALSE, sizeof(struct mark)) };
		g_ptr_array_add(list, runner);
		g_hash_table_insert(guests->index, g_memdup2(&key, sizeof key), runner);
	}
	return runner;
}

static void add_mark(struct runner *runner, int64_t ts, int64_t vector)
{
	if (runner->last != NONE && (vector != NONE || ts - runner->last >= NOTABLE) &&
	    runner->marks->len < MAX_MARKS)
		g_array_append_vals(runner->marks, &(struct mark){ ts, runner->last, vector }, 1);
}

void guests_add(struct guests *guests, uint32_t host, const struct event *event,
		const struct clock_event *meaning)
{
	struct runner *cpu = runner_for(guests, guests->cpus, host, event->cpu);
	int64_t tid = event_int(event, meaning->tid, cpu->current),
		number = event_int(event, meaning->number, NONE);

	add_mark(cpu, event->ts, meaning->kind == CLOCK_VECTOR ? number : NONE);
	cpu->last = event->ts;
	if (meaning->kind == CLOCK_SWITCH)
		cpu->current = event_int(event, meaning->number, NONE);
	if (tid <= 0 || meaning->kind < CLOCK_VM_ENTRY)
		return;

	struct runner *thread = runner_for(guests, guests->threads, host, tid);

	if (meaning->kind == CLOCK_VM_ENTRY) {
		add_mark(thread, event->ts, thread->injected);
		thread->injected = thread->last = NONE;
	} else if (meaning->kind == CLOCK_VM_EXIT) {
		thread->last = event->ts;
		thread->current = event_int(event, meaning->number, thread->current);
	} else {
		thread->injected = number;
	}
}

static const struct mark *mark_at(const struct runner *runner, guint index)
{
	return &g_array_index(runner->marks, struct mark, index);
}

static guint first_after(const struct runner *runner, int64_t ts)
{
	guint first = 0;

	for (guint high = runner->marks->len; first < high;) {
		guint middle = (first + high) / 2;

		if (mark_at(runner, middle)->ts <= ts)
			first = middle + 1;
		else
			high = middle;
	}
	return first;
}

/* The nearest entry that can be the start of what the guest does at `ts`, by the host's clock. */
static const struct mark *entry_for(const struct runner *thread, const struct mark *mark,
				    int64_t ts)
{
	const struct mark *best = NULL;

	for (guint i = first_after(thread, ts - TOLERANCE);
	     i < thread->marks->len && mark_at(thread, i)->ts < ts + TOLERANCE; i++) {
		const struct mark *entry = mark_at(thread, i);
		bool is_alike = mark->vector != NONE && entry->vector != NONE
					? entry->vector == mark->vector
					: entry->ts - entry->since >= NOTABLE &&
						  entry->ts - entry->since <=
							  mark->ts - mark->since + TOLERANCE / 8;

		if (is_alike && (!best || ABS(entry->ts - ts) < ABS(best->ts - ts)))
			best = entry;
	}
	return best;
}

/* Walks away from the anchor, letting the offset drift, and gathers bounds if it is given some. */
static void walk(struct alignment *alignment, int direction, guint limit,
		 const struct bounds *bounds)
{
	const struct runner *cpu = alignment->cpu, *thread = alignment->thread;
	int64_t offset = alignment->offset;

	for (guint i = alignment->anchor - (direction < 0); i < cpu->marks->len && limit--;
	     i += (guint)direction) {
		const struct mark *mark = mark_at(cpu, i),
				  *entry = entry_for(thread, mark, mark->ts + offset);
		guint next = first_after(thread, mark->ts + offset + TOLERANCE);

		if (next == thread->marks->len ||
		    mark->ts + offset + TOLERANCE < mark_at(thread, 0)->since)
			continue;
		alignment->clashes += mark_at(thread, next)->since < mark->ts + offset - TOLERANCE;
		alignment->misses += !entry;
		if (!entry)
			continue;
		alignment->matches++;
		offset += (entry->ts - mark->ts - offset) / 8;
		if (bounds) {
			g_array_append_vals(
				bounds->lower,
				&(struct bound){ (double)mark->ts, (double)(entry->ts - mark->ts) },
				1);
			g_array_append_vals(bounds->upper,
					    &(struct bound){ (double)mark->since,
							     (double)(entry->since - mark->since) },
					    1);
		}
	}
}

static struct alignment judge(struct alignment alignment, guint limit, const struct bounds *bounds)
{
	alignment.matches = alignment.misses = alignment.clashes = 0;
	walk(&alignment, 1, limit, bounds);
	walk(&alignment, -1, limit, bounds);
	return alignment;
}

static int64_t score_of(const struct alignment *alignment)
{
	return alignment->matches - 4 * alignment->clashes;
}

static int longest_first(const void *a, const void *b)
{
	const struct mark *left = *(const struct mark *const *)a,
			  *right = *(const struct mark *const *)b;

	return compare_ints(right->ts - right->since, left->ts - left->since);
}

static GPtrArray *longest_marks(const struct runner *runner)
{
	GPtrArray *marks = g_ptr_array_sized_new(runner->marks->len);

	for (guint i = 0; i < runner->marks->len; i++)
		g_ptr_array_add(marks, (void *)mark_at(runner, i));
	g_ptr_array_sort(marks, longest_first);
	return marks;
}

/* Tries each of the longest silences against the absences that are nearest to it in length. */
static struct alignment align(const struct runner *cpu, const struct runner *thread)
{
	g_autoptr(GPtrArray) silences = longest_marks(cpu);
	g_autoptr(GPtrArray) absences = longest_marks(thread);
	struct alignment best = { cpu, thread };

	for (guint i = 0, first = 0; i < MIN(silences->len, LONGEST); i++) {
		const struct mark *silence = silences->pdata[i];

		while (first < absences->len &&
		       ((const struct mark *)absences->pdata[first])->ts -
				       ((const struct mark *)absences->pdata[first])->since >
			       silence->ts - silence->since + TOLERANCE)
			first++;
		for (guint j = first; j < MIN(absences->len, first + LONGEST); j++) {
			struct alignment tried = judge(
				(struct alignment){ cpu, thread,
						    ((const struct mark *)absences->pdata[j])->ts -
							    silence->ts,
						    (guint)(silence - mark_at(cpu, 0)) },
				TRIED_MARKS / 2, NULL);

			best = score_of(&tried) > score_of(&best) ? tried : best;
		}
	}
	return best;
}

/* By chance, any two busy machines agree here and there. */
static bool is_convincing(const struct alignment *alignment)
{
	return alignment->matches >= LEAST_MATCHES &&
	       alignment->clashes * 20 <= alignment->matches &&
	       alignment->matches >= alignment->misses / 2;
}

static bool may_run(const struct runner *thread, const struct runner *cpu, const GArray *chosen)
{
	if (thread->host == cpu->host || !thread->marks->len || cpu->number < 0)
		return false;
	if (chosen)
		return cpu->number < chosen->len &&
		       g_array_index(chosen, int64_t, cpu->number) == thread->number;
	return thread->current == NONE || thread->current == cpu->number;
}

/* Once one CPU has settled the clocks, the others need only try that offset. */
static void tie_cpu(const struct guests *guests, const struct runner *cpu,
		    const struct alignment *lead, const GArray *chosen, struct guest_fit *fit)
{
	struct alignment best = { 0 };
	guint anchor = first_after(cpu, mark_at(lead->cpu, lead->anchor)->ts - 1);

	for (guint i = 0; i < guests->threads->len; i++) {
		const struct runner *thread = guests->threads->pdata[i];

		if (thread->host != lead->thread->host || !may_run(thread, cpu, chosen) ||
		    (cpu == lead->cpu) != (thread == lead->thread))
			continue;

		struct alignment tried = judge(
			(struct alignment){ cpu, thread, lead->offset, anchor }, MAX_MARKS, NULL);

		best = !best.thread || score_of(&tried) > score_of(&best) ? tried : best;
	}
	if (!best.thread || (!chosen && score_of(&best) <= 0))
		return;
	judge(best, MAX_MARKS, &fit->bounds);
	g_array_set_size(fit->tids, MAX(fit->tids->len, (guint)cpu->number + 1));
	g_array_index(fit->tids, int64_t, cpu->number) = best.thread->number;
}

bool guests_fit(const struct guests *guests, uint32_t guest, const GArray *chosen,
		struct guest_fit *fit)
{
	const struct runner *busiest = NULL;
	struct alignment best = { 0 }, second = { 0 };

	*fit = (struct guest_fit){ .tids = g_array_new(FALSE, TRUE, sizeof(int64_t)),
				   .bounds = { g_array_new(FALSE, FALSE, sizeof(struct bound)),
					       g_array_new(FALSE, FALSE, sizeof(struct bound)) } };
	for (guint i = 0; i < guests->cpus->len; i++) {
		const struct runner *cpu = guests->cpus->pdata[i];

		busiest = cpu->host == guest && (!busiest || cpu->marks->len > busiest->marks->len)
				  ? cpu
				  : busiest;
	}
	for (guint i = 0; busiest && i < guests->threads->len; i++) {
		struct alignment tried = may_run(guests->threads->pdata[i], busiest, chosen)
						 ? align(busiest, guests->threads->pdata[i])
						 : (struct alignment){ 0 };

		if (score_of(&tried) > score_of(&best)) {
			second = best;
			best = tried;
		} else if (score_of(&tried) > score_of(&second)) {
			second = tried;
		}
	}
	if (!best.thread || !(chosen || is_convincing(&best)))
		return false;
	fit->host = best.thread->host;
	fit->rival = second.thread && score_of(&second) * 10 >= score_of(&best) * 9
			     ? second.thread->number
			     : 0;
	for (guint i = 0; i < guests->cpus->len; i++)
		if (((const struct runner *)guests->cpus->pdata[i])->host == guest)
			tie_cpu(guests, guests->cpus->pdata[i], &best, chosen, fit);
	return true;
}
