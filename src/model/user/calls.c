#include "model/user/calls.h"

#include "model/cpus.h"
#include "model/sites.h"

#define MAX_DEPTH 100000

struct frame {
	int64_t ts, address, losses;
	uint32_t site;
	int64_t until; /* FOREVER, unless its entry said how long it lasts */
};

struct level {
	struct lane_builder lane;
	struct interval_info now;
};

/*
 * A trace may start in mid-stack, so depths count from the first call that is seen. Each return
 * from an older call adds one to `outer`, and readers add that to every depth.
 */
struct calls {
	struct thread *thread; /* or NULL, for the calls of no known thread */
	GArray *frames;
	int64_t since, outer, losses;
	int64_t last_return;
	bool has_lost_its_place;
	struct level *levels[CALL_LANES];
};

enum {
	ADDRESS,
	NAME
};

static const struct field_spec call_fields[] = { [ADDRESS] = { "?addr ip" }, { 0 } };
static const struct field_spec graph_fields[] = {
	[ADDRESS] = { "?func" }, [NAME] = { "?name", AS_TEXT }, { 0 }
};
static const struct field_spec log_fields[] = { { "msg", AS_TEXT }, { 0 } };

static struct calls **thread_calls(const struct thread *thread)
{
	return thread_state(thread, &calls_tracker);
}

/* Those of no known thread. */
static struct calls **machine_calls(const struct machine *machine)
{
	return machine_state(machine, &calls_tracker);
}

static struct calls *calls_of(const struct current_event *ev)
{
	struct thread *thread = is_task(ev->thread) ? ev->thread : NULL;
	struct calls **calls = ev->thread ? thread_calls(ev->thread) : machine_calls(ev->machine);

	if (!*calls) {
		*calls = g_new0(struct calls, 1);
		**calls = (struct calls){ thread, g_array_new(FALSE, FALSE, sizeof(struct frame)),
					  ev->ts, .losses = ev->machine->losses };
	}
	return *calls;
}

static void calls_free(struct calls *calls)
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
	level->now = (struct interval_info){ site ? STATE_USER : STATE_IDLE, .label = site };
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
	calls->last_return = ts;
}

static struct frame *frame_at(const struct calls *calls, guint index)
{
	return &g_array_index(calls->frames, struct frame, index);
}

/* Ends the calls whose time is up. One cannot end before those within it. */
static void expire(struct model *model, struct calls *calls, int64_t ts)
{
	while (calls && calls->frames->len && frame_at(calls, calls->frames->len - 1)->until <= ts)
		pop(model, calls,
		    MAX(frame_at(calls, calls->frames->len - 1)->until, calls->last_return),
		    EVIDENCE_SEEN);
}

/* The thread runs another program, or has ended, so none of its calls will return. */
static void calls_unwind(struct model *model, struct calls *calls, int64_t ts)
{
	while (calls && calls->frames->len)
		pop(model, calls, ts, EVIDENCE_INFERRED);
}

/* Where returns do not say from what, nothing can be paired across a loss. */
static struct calls *catch_up(const struct current_event *ev)
{
	struct calls *calls = calls_of(ev);

	if (G_LIKELY(calls->losses == ev->machine->losses))
		return calls;
	calls->losses = ev->machine->losses;
	calls->has_lost_its_place = true;
	if (has_bare_returns(ev->event->class))
		calls_unwind(ev->model, calls, ev->ts);
	return calls;
}

static void enter(const struct current_event *ev, int64_t address, uint32_t site)
{
	struct calls *calls = catch_up(ev);

	if (calls->frames->len == MAX_DEPTH)
		calls_unwind(ev->model, calls, ev->ts);
	draw(ev->model, calls, next_depth(calls), ev->ts, site);
	g_array_append_vals(calls->frames,
			    &(struct frame){ ev->ts, address, calls->losses, site, FOREVER }, 1);
}

static void leave_unseen(const struct current_event *ev, struct calls *calls, int64_t address,
			 uint32_t site)
{
	struct frame frame = { ev->ts, address, 0,
			       site ? site : site_by_name(ev->model, (struct slice){ "?", 1 }, 0) };

	if (calls->frames->len || calls->has_lost_its_place || !calls->thread) {
		if (site)
			record(ev->model, calls, &frame, INSTANT, EVIDENCE_UNKNOWN);
		return;
	}
	calls->thread->row.outer_calls = ++calls->outer;
	frame.ts = calls->since;
	record(ev->model, calls, &frame, ev->ts - frame.ts, EVIDENCE_INFERRED);
	draw(ev->model, calls, next_depth(calls), frame.ts, frame.site);
	draw(ev->model, calls, next_depth(calls), ev->ts, 0);
}

/* With neither an address nor a site, it is the innermost call that returns. */
static void leave(const struct current_event *ev, int64_t address, uint32_t site)
{
	struct calls *calls = catch_up(ev);
	const struct frame *frames = (const void *)calls->frames->data;
	guint depth = calls->frames->len;

	while (depth && site &&
	       (address == NONE ? frames[depth - 1].site != site
				: frames[depth - 1].address != address))
		depth--;
	if (!depth) {
		leave_unseen(ev, calls, address, site);
		return;
	}
	/* Those within it were left by a jump or an exception, or their returns were lost. */
	while (calls->frames->len > depth)
		pop(ev->model, calls, ev->ts, EVIDENCE_INFERRED);
	pop(ev->model, calls, ev->ts, EVIDENCE_SEEN);
}

void calls_enter(const struct current_event *ev, uint32_t site, int64_t until)
{
	struct calls *calls = catch_up(ev);

	expire(ev->model, calls, ev->ts);
	enter(ev, NONE, site);

	guint at = calls->frames->len - 1;

	/*
	 * Of those that begin together, the longest is the outermost, in whichever order they come.
	 */
	for (; at && until != FOREVER && frame_at(calls, at - 1)->ts == ev->ts &&
	       frame_at(calls, at - 1)->until < until;
	     at--) {
		*frame_at(calls, at) = *frame_at(calls, at - 1);
		draw(ev->model, calls, at - calls->outer, ev->ts, frame_at(calls, at)->site);
	}
	*frame_at(calls, at) = (struct frame){ ev->ts, NONE, calls->losses, site, until };
	draw(ev->model, calls, at - calls->outer, ev->ts, site);
}

void calls_leave(const struct current_event *ev)
{
	expire(ev->model, catch_up(ev), ev->ts);
	leave(ev, NONE, 0);
}

static uint32_t site_of(const struct current_event *ev, int64_t address)
{
	if (get_text(ev, NAME).len)
		return site_by_name(ev->model, get_text(ev, NAME), SITE_KERNEL);
	if (address == NONE)
		return 0;
	return (ev->binding->is_userspace ? site_in_process : site_in_kernel)(ev, (uint64_t)address,
									      SITE_OF_FUNCTION);
}

static void on_entry(const struct current_event *ev)
{
	int64_t address = get_int(ev, ADDRESS, NONE);

	enter(ev, address, site_of(ev, address));
}

static void on_return(const struct current_event *ev)
{
	int64_t address = get_int(ev, ADDRESS, NONE);

	leave(ev, address, site_of(ev, address));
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

void calls_mark(const struct current_event *ev, uint32_t name)
{
	struct level *marks =
		is_task(ev->thread) ? level_of(calls_of(ev), MARKS_DEPTH, ev->ts) : NULL;

	if (!marks)
		return;
	writer_interval(ev->model->writer, &marks->lane, &marks->now, ev->ts);
	marks->now.value++;
	marks->now.object = name;
	ev->thread->row.flags |= THREAD_MARKS;
}

static void on_mark(const struct current_event *ev)
{
	calls_mark(ev, (uint32_t)ev->binding->row.name);
}

/* A log record is a call or a return if it says so, and else a mark. */
static void on_log(const struct current_event *ev)
{
	struct slice text = get_text(ev, 0);

	if (skip_word(&text, "call "))
		enter(ev, NONE, site_by_name(ev->model, text, SITE_PYTHON));
	else if (skip_word(&text, "return "))
		leave(ev, NONE, site_by_name(ev->model, text, SITE_PYTHON));
	else
		on_mark(ev);
}

uint32_t calls_innermost(const struct current_event *ev)
{
	const struct calls *calls = is_task(ev->thread) ? *thread_calls(ev->thread) : NULL;

	return calls && calls->frames->len
		       ? g_array_index(calls->frames, struct frame, calls->frames->len - 1).site
		       : 0;
}

/* Stores the lanes so far. If `is_final`, they end at `ts`. */
static void calls_save(struct model *model, struct calls *calls, int64_t ts, bool is_final)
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

static void on_life(struct model *model, struct thread *thread, enum life_event event, int64_t ts)
{
	struct calls **calls = thread_calls(thread);

	if (!*calls)
		return;
	if (event != LIFE_FREED)
		expire(model, *calls, ts);
	if (event == LIFE_EXEC || event == LIFE_EXIT)
		calls_unwind(model, *calls, ts);
	if (event != LIFE_EXEC && event != LIFE_FREED)
		calls_save(model, *calls, ts, event != LIFE_SAVED);
	if (event == LIFE_EXIT || event == LIFE_FREED)
		g_clear_pointer(calls, calls_free);
}

static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	expire(model, *machine_calls(machine), ts);
	calls_save(model, *machine_calls(machine), ts, true);
	for (const struct cpu *cpu = NULL; (cpu = cpu_after(machine, cpu));)
		calls_save(model, *thread_calls(cpu->idle), ts, true);
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	calls_free(*machine_calls(machine));
}

static const struct handler handlers[] = {
	{ "user:function_entry", call_fields, on_entry, .recorded = RECORDED_CALLS },
	{ "user:function_exit", call_fields, on_return },
	{ "probe:function_entry", call_fields, on_entry, .recorded = RECORDED_CALLS },
	{ "probe:function_exit", call_fields, on_return },
	{ "ftrace:funcgraph_entry", graph_fields, on_entry, .recorded = RECORDED_CALLS },
	{ "ftrace:funcgraph_exit", graph_fields, on_return },
	{ "user:log", log_fields, on_log, .recorded = RECORDED_CALLS },
	{ "user:event", NULL, on_mark },
	{ "user:span_name", NULL, on_mark },
	{ 0 },
};

struct tracker calls_tracker = {
	handlers,
	{ .machine = sizeof(struct calls *), .thread = sizeof(struct calls *) },
	.life = on_life,
	.finish = finish,
	.clear_machine = clear,
};
