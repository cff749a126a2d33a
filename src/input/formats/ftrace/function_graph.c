/*
 * The text of ftrace's function_graph tracer. Durations are exact. Without funcgraph-abstime the
 * calls are laid end to end, and without funcgraph-proc each CPU stands for a thread until a switch
 * names one.
 */
#include "input/formats/trace_text.h"

#define HEAD                                                                                       \
	"^ *(?:(?<ts>\\d+\\.\\d+) \\| +)?(?<cpu>\\d+)\\) +(?:(?<comm>\\S.{0,20}?)-(?<tid>\\d+) "   \
	"*\\| )?(?: *[\\w.]{4,8} +\\| )?"
#define LINE                                                                                       \
	HEAD " *(?:[-+!#*@$] +)?(?:(?<dur>\\d+(?:\\.\\d*)?) us *)?\\|(?<indent> +)(?<call>\\S.*)"
#define CALL                                                                                       \
	"^(?:(?<name>[\\w.$]+)(?: \\[\\w+\\])?\\(.*\\)(?:(?<leaf>;)| \\{)|\\}(?: /\\* "            \
	"(?<left>[\\w.$]+))?)"
#define SWITCH                                                                                     \
	"^ *(?<cpu>\\d+)\\) +(?<old_comm>\\S.*?)-(?<old_tid>\\d+) +=> "                            \
	"+(?<comm>\\S.*?)-(?<tid>\\d+)$"

struct call {
	int64_t ts;
	size_t indent;
	const char *name;
};

struct task {
	int64_t tid, now;
	char comm[32];
	GArray *calls;
};

struct reader {
	struct recording *recording;
	GHashTable *tasks;
	GStringChunk *names;
	struct {
		struct task *task;
		int64_t now;
	} cpus[MAX_CPUS];
	bool lacks_times, lacks_threads;
};

static void task_free(void *task)
{
	g_array_unref(((struct task *)task)->calls);
	g_free(task);
}

static struct task *task_of(struct reader *reader, int64_t cpu, int64_t tid, const char *comm)
{
	/* Each CPU has an idle task of its own. */
	void *key = GINT_TO_POINTER(tid ? tid : -1 - cpu);
	struct task *task = g_hash_table_lookup(reader->tasks, key);

	if (!task) {
		task = g_new0(struct task, 1);
		task->tid = tid;
		task->calls = g_array_new(FALSE, FALSE, sizeof(struct call));
		g_hash_table_insert(reader->tasks, key, task);
	}
	g_strlcpy(task->comm, comm, sizeof task->comm);
	return task;
}

static struct task *current_task(struct reader *reader, int64_t cpu, const GMatchInfo *match)
{
	g_autofree char *comm = match_text(match, "comm");

	if (comm) {
		reader->cpus[cpu].task = task_of(reader, cpu, match_int(match, "tid", 0), comm);
	} else if (!reader->cpus[cpu].task) {
		comm = g_strdup_printf("CPU %" PRId64, cpu);
		reader->cpus[cpu].task = task_of(reader, cpu, FIRST_MADE_UP_TID + cpu, comm);
		reader->lacks_threads = true;
	}
	return reader->cpus[cpu].task;
}

/* Adds an event at `ts`, or later if the last event of its CPU or thread was later. */
static bool emit(struct reader *reader, int64_t cpu, const char *event, const char *name,
		 int64_t ts)
{
	struct recording *recording = reader->recording;
	struct task *task = reader->cpus[cpu].task;

	ts = MAX(ts, MAX(task->now, reader->cpus[cpu].now));
	recording_begin(recording, event);
	recording_thread(recording, task->tid, slice_of(task->comm));
	recording_text(recording, "name", name);
	if (!recording_end(recording, ts, cpu))
		return false;
	task->now = reader->cpus[cpu].now = ts;
	return true;
}

static bool leave(struct reader *reader, int64_t cpu, struct call seen, int64_t dur)
{
	GArray *calls = reader->cpus[cpu].task->calls;

	while (calls->len &&
	       g_array_index(calls, struct call, calls->len - 1).indent >= seen.indent) {
		struct call call = g_array_index(calls, struct call, calls->len - 1);

		g_array_set_size(calls, calls->len - 1);
		if (call.indent == seen.indent)
			return emit(reader, cpu, "funcgraph_exit", call.name,
				    dur == NONE ? seen.ts : call.ts + dur);
	}
	return emit(reader, cpu, "funcgraph_exit", seen.name, seen.ts);
}

static bool read_call(struct reader *reader, int64_t cpu, const GMatchInfo *line,
		      const GMatchInfo *match)
{
	struct task *task = current_task(reader, cpu, line);
	g_autofree char *indent = match_text(line, "indent");
	g_autofree char *name = match_text(match, "name");
	g_autofree char *leaf = match_text(match, "leaf");
	g_autofree char *left = match_text(match, "left");
	int64_t dur = match_time(line, "dur", MICROSECOND);
	struct call call = { match_time(line, "ts", SECOND), strlen(indent),
			     g_string_chunk_insert_const(reader->names, name   ? name
									: left ? left
									       : "") };

	reader->lacks_times |= call.ts == NONE;
	reader->recording->digest = hash_step(
		hash_bytes(reader->recording->digest, call.name, strlen(call.name)), (uint64_t)dur);
	if (name) {
		if (!emit(reader, cpu, "funcgraph_entry", name, call.ts))
			return false;
		call.ts = task->now;
		g_array_append_val(task->calls, call);
	}
	return (name && !leaf) || leave(reader, cpu, call, dur);
}

static bool read_line(void *data, const char *text, bool is_cut G_GNUC_UNUSED)
{
	struct reader *reader = data;
	g_autoptr(GMatchInfo) line = match_line(LINE, text);
	g_autofree char *call = line ? match_text(line, "call") : NULL;

	line = line ? line : match_line(SWITCH, text);
	/* Skip the lines of dashes around a switch, and the arrows around an interrupt. */
	if (!line)
		return *text != '#' && (strstr(text, "----------") || strstr(text, "=========="));
	int64_t cpu = match_int(line, "cpu", 0);

	if (cpu >= MAX_CPUS)
		return false;
	if (!call)
		return current_task(reader, cpu, line) != NULL;
	g_autoptr(GMatchInfo) match = match_line(CALL, call);

	return match ? read_call(reader, cpu, line, match) : g_str_has_prefix(call, "/*");
}

static bool read_file(struct recording *recording, GError **error)
{
	g_autofree struct reader *reader = g_new0(struct reader, 1);

	reader->recording = recording;
	reader->tasks = g_hash_table_new_full(NULL, NULL, NULL, task_free);
	reader->names = g_string_chunk_new(4096);
	bool good = trace_text_read(recording, read_line, reader, error);

	recording->about.is_kernel = true;
	if (reader->lacks_times)
		recording->caveat = "it has no times, so calls are laid end to end; record with "
				    "the options funcgraph-abstime and funcgraph-proc";
	else if (reader->lacks_threads)
		recording->caveat = "it names no threads, so CPUs stand for them; record with the "
				    "option funcgraph-proc";
	g_hash_table_unref(reader->tasks);
	g_string_chunk_free(reader->names);
	return good;
}

const struct file_format format_function_graph = { "function_graph", .pattern = LINE,
						   .read = read_file };
