#include "input/formats/perfetto/programs.h"

#include "dialect/console.h"
#include "dialect/contexts.h"

#define MOST_FRAMES 256
/* A sample is taken to stand for this long, since the trace's settings are not read. */
#define SAMPLE_SPAN (10 * MILLISECOND)

enum {
	PACKET_PROCESS_TREE = 2,
	PACKET_TRACK_EVENT = 11,
	PACKET_LOG = 39,
	PACKET_THREAD = 44,
	PACKET_TRACK = 60,
	PACKET_SAMPLE = 66,
};

struct track {
	int64_t pid, tid;
	const char *name; /* interned */
};

struct perfetto_programs perfetto_programs_new(struct recording *recording)
{
	return (struct perfetto_programs){ recording, slice_threads_new(),
					   g_hash_table_new_full(g_int64_hash, g_int64_equal,
								 g_free, g_free) };
}

void perfetto_programs_finish(struct perfetto_programs *programs)
{
	slice_threads_finish(&programs->threads, programs->recording);
	g_hash_table_unref(programs->tracks);
}

static struct track *track_for(struct perfetto_programs *programs, int64_t uuid)
{
	if (!g_hash_table_contains(programs->tracks, &uuid))
		g_hash_table_insert(programs->tracks, g_memdup2(&uuid, sizeof uuid),
				    g_memdup2(&(struct track){ .name = "" }, sizeof(struct track)));
	return g_hash_table_lookup(programs->tracks, &uuid);
}

static void describe_thread(struct track *track, struct scanner thread)
{
	enum {
		PID = 1,
		TID = 2,
		NAME = 5
	};

	track->pid = wire_int(thread, PID, track->pid);
	track->tid = wire_int(thread, TID, track->tid);
	if (wire_text(thread, NAME).len)
		track->name = slice_intern(wire_text(thread, NAME));
}

static void add_track(struct perfetto_programs *programs, struct scanner in)
{
	enum {
		UUID = 1,
		NAME = 2,
		PROCESS = 3,
		THREAD = 4,
		PARENT = 5,
		STATIC_NAME = 10,
		ATRACE_NAME = 13
	};
	enum {
		PID = 1,
		PROCESS_NAME = 6
	};
	struct track *track = track_for(programs, wire_int(in, UUID, 0));

	for (struct wire_field field; wire_next(&in, &field);) {
		if (field.number == NAME || field.number == STATIC_NAME ||
		    field.number == ATRACE_NAME) {
			track->name = slice_intern(wire_slice(field.body));
		} else if (field.number == THREAD) {
			describe_thread(track, field.body);
		} else if (field.number == PARENT && !track->pid) {
			track->pid = track_for(programs, (int64_t)field.value)->pid;
		} else if (field.number == PROCESS) {
			track->pid = wire_int(field.body, PID, 0);
			slice_process_name(&programs->threads, track->pid,
					   wire_text(field.body, PROCESS_NAME));
		}
	}
}

/* Before there were tracks, a sequence described its own thread and gave times as increments. */
static void add_own_thread(struct perfetto_programs *programs, struct sequence *sequence,
			   struct scanner in)
{
	enum {
		TID = 2,
		REFERENCE_TIME = 6
	};

	sequence->default_track = (int64_t)hash_step(1, (uint64_t)wire_int(in, TID, 0));
	sequence->last_time = wire_int(in, REFERENCE_TIME, 0);
	describe_thread(track_for(programs, sequence->default_track), in);
}

static int64_t from_microseconds(int64_t us)
{
	return us >= 0 && us < FOREVER / MICROSECOND ? us * MICROSECOND : NONE;
}

static void add_track_event(struct perfetto_programs *programs, struct sequence *sequence,
			    struct scanner in, int64_t ts)
{
	enum {
		INCREMENT = 1,
		LEGACY = 6,
		TYPE = 9,
		NAME_ID = 10,
		TRACK = 11,
		TIME = 16,
		NAME = 23,
		VALUE = 30,
		REAL = 44
	};
	enum {
		LEGACY_NAME_ID = 1,
		PHASE = 2,
		DURATION = 3,
		ID = 6
	};
	struct recording *recording = programs->recording;
	struct scanner legacy = wire_message(in, LEGACY);
	int64_t uuid = wire_int(in, TRACK, sequence->default_track), type = wire_int(in, TYPE, 0);
	int64_t real = wire_int(in, REAL, 0);
	const struct track *track = track_for(programs, uuid);
	struct slice name = wire_text(in, NAME);
	char phase = (char)(type >= 1 && type <= 4 ? "BEiC"[type - 1] : wire_int(legacy, PHASE, 0));
	double value;

	if (ts == NONE)
		ts = from_microseconds(
			wire_int(in, TIME,
				 sequence->last_time = wrapping_add(sequence->last_time,
								    wire_int(in, INCREMENT, 0))));
	if (!name.len)
		name = sequence_text(sequence, INTERNED_EVENT_NAME,
				     wire_int(in, NAME_ID, wire_int(legacy, LEGACY_NAME_ID, 0)));
	memcpy(&value, &real, sizeof value);
	if (phase == 'C') {
		slices_add_counter(recording, *track->name ? slice_of(track->name) : name,
				   real ? value : (double)wire_int(in, VALUE, 0), ts);
		return;
	}

	struct slice_thread *thread =
		slice_thread_for(&programs->threads, (uint64_t)uuid, track->pid, track->tid);

	if (!thread->name)
		slice_thread_name(thread, slice_of(track->name));
	if (!slices_begin_phase(recording, phase, thread, name))
		return;
	if (phase == 'X')
		slices_add_duration(recording, &programs->threads, ts,
				    MAX(from_microseconds(wire_int(legacy, DURATION, 0)), 0));
	if (strchr("beSF", phase))
		recording_int(recording, "id", wire_int(legacy, ID, 0));
	recording->unread += !recording_end(recording, ts, NO_CPU);
}

static void add_process_tree(struct recording *recording, struct scanner in, int64_t ts)
{
	enum {
		PROCESS = 1,
		THREAD = 2,
		TID = 1,
		PARENT = 2,
		COMMAND = 3,
		NAME = 2,
		PID = 3
	};

	for (struct wire_field field; wire_next(&in, &field);) {
		struct slice command = wire_text(field.body, COMMAND);

		if (field.number != PROCESS && field.number != THREAD)
			continue;
		recording_begin(recording, "ttop:thread");
		recording_int(recording, "tid", wire_int(field.body, TID, 0));
		recording_int(recording, "pid",
			      wire_int(field.body, field.number == PROCESS ? TID : PID, NONE));
		if (field.number == PROCESS)
			recording_int(recording, "ppid", wire_int(field.body, PARENT, NONE));
		recording_slice(recording, "name",
				field.number == THREAD       ? wire_text(field.body, NAME)
				: slice_starts(command, "/") ? slice_basename(command)
							     : command);
		recording_end(recording, ts == NONE ? recording->last : ts, NO_CPU);
	}
}

static void add_frame(const struct sequence *sequence, struct scanner frame, GString *frames)
{
	enum {
		FUNCTION = 2,
		MAPPING = 3,
		ADDRESS = 4,
		PATH_PARTS = 7
	};
	g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GString) path = g_string_new(NULL);

	wire_list(sequence_interned(sequence, INTERNED_MAPPING, wire_int(frame, MAPPING, 0)),
		  PATH_PARTS, parts);
	for (guint i = 0; i < MIN(parts->len, MOST_FRAMES); i++) {
		struct slice part =
			sequence_text(sequence, INTERNED_PATH, g_array_index(parts, int64_t, i));

		g_string_append_printf(path, "/%.*s", (int)MIN(part.len, NAME_MAX), part.text);
	}
	frames_append(frames,
		      sequence_text(sequence, INTERNED_FUNCTION_NAME, wire_int(frame, FUNCTION, 0)),
		      slice_of(g_str_equal(path->str, "/kernel") ? KERNEL_MODULE : path->str),
		      (uint64_t)wire_int(frame, ADDRESS, 0));
}

static void add_sample(struct recording *recording, const struct sequence *sequence,
		       struct scanner in, int64_t ts)
{
	enum {
		CPU = 1,
		PID = 2,
		TID = 3,
		STACK = 4,
		FRAMES = 2
	};
	g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GString) frames = g_string_new(NULL);

	wire_list(sequence_interned(sequence, INTERNED_STACK, wire_int(in, STACK, NONE)), FRAMES,
		  ids);
	if (!ids->len)
		return;
	for (guint i = ids->len; i-- && ids->len - i <= MOST_FRAMES;)
		add_frame(
			sequence,
			sequence_interned(sequence, INTERNED_FRAME, g_array_index(ids, int64_t, i)),
			frames);
	recording_begin(recording, "perf_sample");
	recording_context(recording, "tid", wire_int(in, TID, 0));
	recording_context(recording, "pid", wire_int(in, PID, NONE));
	recording_int(recording, "sampled_cpu", wire_int(in, CPU, NO_CPU));
	recording_int(recording, "perf_span", SAMPLE_SPAN);
	recording_text(recording, "named_frames", frames->str);
	recording->unread += !recording_end(recording, ts, NO_CPU);
}

/* Android's log has the time of day. */
static void add_log(struct recording *recording, const struct perfetto_clock *day,
		    struct scanner in)
{
	enum {
		ENTRY = 1,
		TIME = 5,
		TAG = 6,
		PRIORITY = 7,
		MESSAGE = 8
	};

	for (struct wire_field field; day->is_known && wire_next(&in, &field);) {
		struct slice tag = wire_text(field.body, TAG),
			     message = slice_strip(wire_text(field.body, MESSAGE));
		g_autofree char *text = g_strdup_printf("%.*s: %.*s", (int)tag.len, tag.text,
							(int)message.len, message.text);

		if (field.number != ENTRY)
			continue;
		recording_begin(recording, "ttop:message");
		recording_text(recording, "source", "logcat");
		recording_text(recording, "level",
			       level_of_android("??VDIWEF"[wire_int(field.body, PRIORITY, 0) & 7]));
		recording_text(recording, "msg", text);
		recording->unread += !recording_end(
			recording, wrapping_add(wire_int(field.body, TIME, 0), day->offset),
			NO_CPU);
	}
}

void perfetto_add_of_programs(struct perfetto_programs *programs, const struct sequences *all,
			      struct sequence *sequence, struct wire_field field, int64_t ts)
{
	if (field.number == PACKET_TRACK_EVENT)
		add_track_event(programs, sequence, field.body, ts);
	else if (field.number == PACKET_TRACK)
		add_track(programs, field.body);
	else if (field.number == PACKET_THREAD)
		add_own_thread(programs, sequence, field.body);
	else if (field.number == PACKET_PROCESS_TREE)
		add_process_tree(programs->recording, field.body, ts);
	else if (field.number == PACKET_SAMPLE)
		add_sample(programs->recording, sequence, field.body, ts);
	else if (field.number == PACKET_LOG)
		add_log(programs->recording, &all->clocks[CLOCK_OF_DAY], field.body);
}
