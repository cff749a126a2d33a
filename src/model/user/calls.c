#include "model/user/calls.h"

#include "model/sites.h"

#define MAX_DEPTH 100000

struct frame {
	int64_t ts, address, losses;
	uint32_t site;
};

struct level {
	struct lane_builder lane;
	struct facts now;
};

/*
 * A trace may start in mid-stack, so depths count from the first call that is seen. Each return
 * from an older call adds one to `outer`, and readers add that to every depth.
 */
struct calls {
	struct thread *thread; /* or NULL, for the calls of no known thread */
	GArray *frames;
	int64_t since, outer, losses;
	bool has_lost_its_place;
	struct level *levels[CALL_LANES];
};

static struct calls *calls_of(const struct moment *m)
{
	struct thread *thread = is_task(m->thread) ? m->thread : NULL;
	struct calls **calls = thread                ? &thread->calls
			       : m->thread && m->cpu ? &m->cpu->calls
						     : &m->machine->calls;

	if (!*calls) {
		*calls = g_new0(struct calls, 1);
		**calls = (struct calls){ thread, g_array_new(FALSE, FALSE, sizeof(struct frame)),
					  m->ts, .losses = m->machine->losses };
	}
	return *calls;
}

void calls_free(struct calls *calls)
{
	if (!calls)
		return;
	for (size_t i = 0; i < CALL_LANES; i++) {
		if (calls->levels[i])
			bytes_clear(&calls->levels[i]->lane.chunk);
		g_free(calls->levels[i]);
	}
	g_array_unref(calls->frames);
	g_free(calls);
}

/* NULL if there is no such lane. */
static struct level *level_of(struct calls *calls, int64_t depth, int64_t ts)
{
	if (!calls->thread ||
	    (depth != MARKS_DEPTH && (depth <= MARKS_DEPTH || depth >= MARKS_DEPTH + CALL_LANES)))
		return NULL;

	struct level **level = &calls->levels[depth - MARKS_DEPTH];

	if (!*level) {
		*level = g_new0(struct level, 1);
		**level = (struct level){ { .id = call_lane_id(calls->thread->row.id, depth),
					    .end = ts },
					  { STATE_IDLE } };
	}
	calls->thread->is_dirty = true;
	return *level;
}

/* From `ts`, this depth holds a call of `site`, or with 0 none. */
static void draw(struct model *model, struct calls *calls, int64_t depth, int64_t ts, uint32_t site)
{
	struct level *level = depth > MARKS_DEPTH ? level_of(calls, depth, ts) : NULL;

	if (!level)
		return;
	writer_interval(model->writer, &level->lane, &level->now, ts);
	level->now = (struct facts){ site ? STATE_USER : STATE_IDLE, .label = site };
	calls->thread->row.flags |= THREAD_CALLS;
	calls->thread->row.inner_calls = MAX(calls->thread->row.inner_calls, depth + 1);
}

static int64_t next_depth(const struct calls *calls)
{
	return (int64_t)calls->frames->len - calls->outer;
}

static void record(struct model *model, const struct calls *calls, const struct frame *frame,
		   int64_t dur, enum evidence evidence)
{
	struct call_record call = { { frame->ts, dur, thread_id(calls->thread), 0 },
				    next_depth(calls),
				    frame->address,
				    frame->site,
				    evidence };

	writer_record(model->writer, SERIES_CALLS, &call.head);
}

static void pop(struct model *model, struct calls *calls, int64_t ts, enum evidence evidence)
{
	struct frame frame = g_array_index(calls->frames, struct frame, calls->frames->len - 1);

	g_array_set_size(calls->frames, calls->frames->len - 1);
	record(model, calls, &frame, ts - frame.ts,
	       frame.losses == calls->losses ? evidence : EVIDENCE_UNKNOWN);
	draw(model, calls, next_depth(calls), ts, 0);
}

void calls_unwind(struct model *model, struct calls *calls, int64_t ts)
{
	while (calls && calls->frames->len)
		pop(model, calls, ts, EVIDENCE_INFERRED);
}

/* Where returns do not say from what, nothing can be paired across a loss. */
static struct calls *catch_up(const struct moment *m)
{
	struct calls *calls = calls_of(m);

	if (G_LIKELY(calls->losses == m->machine->losses))
		return calls;
	calls->losses = m->machine->losses;
	calls->has_lost_its_place = true;
	if (strstr(m->event->class->name, "_fast:"))
		calls_unwind(m->model, calls, m->ts);
	return calls;
}

static void enter(const struct moment *m, int64_t address, uint32_t site)
{
	struct calls *calls = catch_up(m);

	if (calls->frames->len == MAX_DEPTH)
		calls_unwind(m->model, calls, m->ts);
	draw(m->model, calls, next_depth(calls), m->ts, site);
	g_array_append_vals(calls->frames, &(struct frame){ m->ts, address, calls->losses, site },
			    1);
}

static void leave_unseen(const struct moment *m, struct calls *calls, int64_t address,
			 uint32_t site)
{
	struct frame frame = { m->ts, address, 0,
			       site ? site : site_by_name(m->model, (struct slice){ "?", 1 }, 0) };

	if (calls->frames->len || calls->has_lost_its_place || !calls->thread) {
		if (site)
			record(m->model, calls, &frame, INSTANT, EVIDENCE_UNKNOWN);
		return;
	}
	calls->thread->row.outer_calls = ++calls->outer;
	frame.ts = calls->since;
	record(m->model, calls, &frame, m->ts - frame.ts, EVIDENCE_INFERRED);
	draw(m->model, calls, next_depth(calls), frame.ts, frame.site);
	draw(m->model, calls, next_depth(calls), m->ts, 0);
}

/* With neither an address nor a site, it is the innermost call that returns. */
static void leave(const struct moment *m, int64_t address, uint32_t site)
{
	struct calls *calls = catch_up(m);
	const struct frame *frames = (const void *)calls->frames->data;
	guint depth = calls->frames->len;

	while (depth && site &&
	       (address == NONE ? frames[depth - 1].site != site
				: frames[depth - 1].address != address))
		depth--;
	if (!depth) {
		leave_unseen(m, calls, address, site);
		return;
	}
	/* Those within it were left by a jump or an exception, or their returns were lost. */
	while (calls->frames->len > depth)
		pop(m->model, calls, m->ts, EVIDENCE_INFERRED);
	pop(m->model, calls, m->ts, EVIDENCE_SEEN);
}

static uint32_t site_of(const struct moment *m, int64_t address)
{
	if (get_text(m, F_NAME).len)
		return site_by_name(m->model, get_text(m, F_NAME), SITE_KERNEL);
	if (address == NONE)
		return 0;
	return (m->binding->is_userspace ? site_in_process : site_in_kernel)(m, (uint64_t)address,
									     SITE_OF_FUNCTION);
}

void calls_on_entry(const struct moment *m)
{
	int64_t address = get_int(m, F_ADDRESS, NONE);

	enter(m, address, site_of(m, address));
}

void calls_on_exit(const struct moment *m)
{
	int64_t address = get_int(m, F_ADDRESS, NONE);

	leave(m, address, site_of(m, address));
}

static bool skip_word(struct slice *text, const char *word)
{
	size_t len = strlen(word);

	if (text->len <= len || memcmp(text->text, word, len) != 0 ||
	    memchr(text->text + len, ' ', text->len - len))
		return false;
	*text = (struct slice){ text->text + len, text->len - len };
	return true;
}

void calls_on_log(const struct moment *m)
{
	struct slice text = get_text(m, F_NAME);

	if (skip_word(&text, "call "))
		enter(m, NONE, site_by_name(m->model, text, SITE_PYTHON));
	else if (skip_word(&text, "return "))
		leave(m, NONE, site_by_name(m->model, text, SITE_PYTHON));
	else
		calls_on_mark(m);
}

void calls_on_mark(const struct moment *m)
{
	struct level *marks = is_task(m->thread) ? level_of(calls_of(m), MARKS_DEPTH, m->ts) : NULL;

	if (!marks)
		return;
	writer_interval(m->model->writer, &marks->lane, &marks->now, m->ts);
	marks->now.value++;
	marks->now.object = (uint32_t)m->binding->row.name;
	m->thread->row.flags |= THREAD_MARKS;
}

uint32_t calls_innermost(const struct moment *m)
{
	const struct calls *calls = is_task(m->thread) ? m->thread->calls : NULL;

	return calls && calls->frames->len
		       ? g_array_index(calls->frames, struct frame, calls->frames->len - 1).site
		       : 0;
}

void calls_save(struct model *model, struct calls *calls, int64_t ts, bool is_final)
{
	while (calls && is_final && calls->frames->len) {
		struct frame frame =
			g_array_index(calls->frames, struct frame, calls->frames->len - 1);

		g_array_set_size(calls->frames, calls->frames->len - 1);
		record(model, calls, &frame, open_dur(ts - frame.ts),
		       frame.losses == calls->losses ? EVIDENCE_SEEN : EVIDENCE_UNKNOWN);
	}
	for (size_t i = 0; calls && i < CALL_LANES; i++) {
		struct level *level = calls->levels[i];

		/* A mark may be the very last event. */
		if (level && is_final)
			writer_interval(model->writer, &level->lane, &level->now, ts + (i == 0));
		if (level)
			writer_lane(model->writer, &level->lane, is_final ? NULL : &level->now);
	}
}
