/* What strace prints, with any of -f, -t, -tt, -ttt, -r, -T, -y, -n, -i and -k. */
#include "base/take.h"
#include "dialect/abi.h"
#include "dialect/contexts.h"
#include "input/files/stamp.h"
#include "input/formats/strace/arguments.h"
#include "input/formats/trace_text.h"

#include <sys/stat.h>

#define LINE                                                                                       \
	"^(?:\\[pid +(?<tid>\\d+)(?:<.*?>)?\\] |(?<bare>\\d+)(?:<.*?>)? +)? *"                     \
	"(?:" STAMP_TIME                                                                           \
	" |(?<seconds>\\d+\\.\\d+) )?(?:\\(\\+ *[\\d.]+\\) )?(?:\\[[ \\w?]+\\] )*"                 \
	"(?:(?<call>[a-z_][a-z_0-9]*)\\(|<\\.\\.\\. (?<resumed>\\w+) resumed> "                    \
	"?|(?<note>\\+\\+\\+|---) )(?<rest>.*)"
#define UNFINISHED "<unfinished ...>"
#define CLONE_THREAD_FLAG 0x10000
#define DAY (86400 * SECOND)
/* Times below this are those of -r, which counts from the line before. */
#define LONGEST_PAUSE (1000 * DAY)
#define LONGEST_STACK 65536

struct task {
	int64_t tid, pid; /* the second may be NONE */
	char *unfinished; /* the text of its open call, or NULL */
	int64_t entered;
	bool is_cloning;
};

struct reader {
	struct recording *recording;
	GHashTable *tasks, *named_descriptors;
	int64_t midnight, now, first_tid;
	int cloning; /* how many tasks are */
	GString *frames;
	const struct task *last; /* whose call the frames are of */
};

static void task_free(void *task)
{
	g_free(((struct task *)task)->unfinished);
	g_free(task);
}

/* A task that appears while no clone is under way was there before, and is taken for a process. */
static struct task *task_for(struct reader *reader, int64_t tid)
{
	struct task *task = g_hash_table_lookup(reader->tasks, GINT_TO_POINTER(tid));

	if (!task) {
		task = g_memdup2(&(struct task){ tid, reader->cloning ? NONE : tid }, sizeof *task);
		g_hash_table_insert(reader->tasks, GINT_TO_POINTER(tid), task);
	}
	return task;
}

static void begin(const struct reader *reader, const struct task *task, const char *prefix,
		  struct slice name)
{
	g_autofree char *event = g_strdup_printf("%s%.*s", prefix, (int)name.len, name.text);

	recording_begin(reader->recording, event);
	recording_context(reader->recording, "tid", task->tid);
	if (task->pid != NONE)
		recording_context(reader->recording, "pid", task->pid);
}

static void name_descriptor(const struct reader *reader, const struct task *task,
			    struct slice descriptor)
{
	struct slice path = strace_path_of(descriptor);
	int64_t fd = g_ascii_strtoll(descriptor.text, NULL, 10);

	if (!path.len || task->pid == NONE ||
	    !g_hash_table_add(reader->named_descriptors,
			      GSIZE_TO_POINTER(hash_step((uint64_t)task->pid << 32, (uint64_t)fd))))
		return;
	begin(reader, task, "state_dump:file", slice_of(""));
	recording_int(reader->recording, "pid", task->pid);
	recording_int(reader->recording, "fd", fd);
	recording_slice(reader->recording, "filename", path);
	recording_end(reader->recording, task->entered, NO_CPU);
}

static bool add_entry(const struct reader *reader, const struct task *task, struct slice call,
		      const char *text)
{
	struct arguments arguments;
	const char *end = strace_split(text, &arguments);

	name_descriptor(reader, task, arguments.list[0]);
	begin(reader, task, "syscall_entry_", call);
	strace_add_inputs(reader->recording, call, &arguments);
	recording_slice(reader->recording, "text", slice_between(text, end));
	return recording_end(reader->recording, task->entered, NO_CPU);
}

/* What a call did to processes gets the event that the kernel would have given. */
static void add_effect(struct reader *reader, struct task *task, struct slice call,
		       const char *text, int64_t result)
{
	struct recording *recording = reader->recording;

	if (has_word("clone clone3 fork vfork", call) && result > 0 && result < INT32_MAX) {
		struct task *child = task_for(reader, result);

		child->pid = strace_clone_flags(text) & CLONE_THREAD_FLAG ? task->pid : result;
		begin(reader, task, "sched_process_fork", slice_of(""));
		recording_int(recording, "parent_pid", task->tid);
		recording_int(recording, "child_pid", result);
		recording_int(recording, "child_tgid", child->pid);
		recording_end(recording, task->entered, NO_CPU);
	} else if (slice_is(call, "execve") && result == 0) {
		struct arguments arguments;

		strace_split(text, &arguments);
		begin(reader, task, "sched_process_exec", slice_of(""));
		strace_add_inputs(recording, call, &arguments);
		recording_int(recording, "pid", task->tid);
		recording_end(recording, task->entered, NO_CPU);
	}
}

static int64_t read_result(const char *at)
{
	int64_t result = NONE;

	if (take(&at, "-1 ") || take(&at, "? "))
		return *at == 'E' && abi_error_number(take_name(&(const char *){ at }))
			       ? -abi_error_number(take_name(&at))
			       : NONE;
	if (at[0] == '0' && is_digit(at[1]))
		return g_ascii_strtoll(at, NULL, 8);
	take_number(&at, &result);
	return result;
}

/* `text` is all that follows the call's bracket. */
static bool add_exit(struct reader *reader, struct task *task, struct slice call, const char *text)
{
	struct arguments arguments;
	const char *at = strace_split(text, &arguments), *last = strrchr(at, '<');
	int64_t dur = NONE;

	if (!take(&at, ")") || *(at = past_spaces(at)) != '=')
		return false;

	int64_t result = read_result(past_spaces(at + 1));

	if (last && (last++, !take_time(&last, SECOND, &dur) || !g_str_equal(last, ">")))
		dur = NONE;
	dur = dur == NONE && task->unfinished ? MAX(reader->now - task->entered, 0) : dur;
	add_effect(reader, task, call, text, result);
	if (result == NONE)
		return true;
	begin(reader, task, "syscall_exit_", call);
	recording_int(reader->recording, "ret", result);
	strace_add_outputs(reader->recording, call, &arguments);
	if (dur == NONE)
		recording_int(reader->recording, "untimed", true);
	return recording_end(reader->recording, task->entered + MAX(dur, 0), NO_CPU);
}

static void set_unfinished(struct reader *reader, struct task *task, char *text, bool is_cloning)
{
	g_free(task->unfinished);
	task->unfinished = text;
	reader->cloning += is_cloning - task->is_cloning;
	task->is_cloning = is_cloning;
}

static bool read_call(struct reader *reader, struct task *task, struct slice call, const char *text)
{
	const char *cut = g_str_has_suffix(text, UNFINISHED) ? strrchr(text, '<') : NULL;
	g_autofree char *start = cut ? slice_dup(slice_between(text, cut)) : NULL;

	set_unfinished(reader, task, NULL, false);
	task->entered = reader->now;
	if (!add_entry(reader, task, call, start ? start : text))
		return false;
	if (!cut)
		return add_exit(reader, task, call, text) || strstr(text, "<detached ...>");
	set_unfinished(reader, task, g_steal_pointer(&start),
		       has_word("clone clone3 fork vfork", call));
	return true;
}

static bool read_resumed(struct reader *reader, struct task *task, struct slice call,
			 const char *text)
{
	g_autofree char *whole = g_strconcat(task->unfinished ? task->unfinished : "", text, NULL);

	task->entered = task->unfinished ? task->entered : reader->now;

	bool good = add_exit(reader, task, call, whole);

	set_unfinished(reader, task, NULL, false);
	return good;
}

static bool read_note(struct reader *reader, struct task *task, const char *text)
{
	bool is_end = starts_with_word(text, "exited killed");

	begin(reader, task, is_end ? "sched_process_exit" : "signal", slice_of(""));
	recording_int(reader->recording, "pid", task->tid);
	recording_slice(reader->recording, "text",
			(struct slice){ text, strlen(text) - MIN(strlen(text), strlen(" ---")) });
	return recording_end(reader->recording, reader->now, NO_CPU);
}

/* A frame of -k is "module(name+0x12) [0x3456]". */
static bool add_frame(struct reader *reader, const char *line)
{
	g_autoptr(GMatchInfo) match = match_line(
		"^ > (?<module>[^(]*)\\((?<name>.*?)(?:\\+0x\\w+)?\\) \\[(?<at>0x\\w+)\\]", line);

	if (match && reader->frames->len < LONGEST_STACK)
		frames_append(reader->frames, match_slice(match, "name"),
			      match_slice(match, "module"),
			      g_ascii_strtoull(match_slice(match, "at").text, NULL, 16));
	return starts_with_word(past_spaces(line), "> | strace: Process");
}

static void end_stack(struct reader *reader)
{
	if (reader->frames->len && reader->last) {
		begin(reader, reader->last, "user_stack", slice_of(""));
		recording_text(reader->recording, "named_frames", reader->frames->str);
		recording_end(reader->recording, reader->last->entered, NO_CPU);
	}
	g_string_truncate(reader->frames, 0);
}

/* The text has no date, so it is taken to be of the day on which the file was last written. */
static int64_t midnight_before(const struct recording *recording, int64_t time_of_day)
{
	struct stat status;
	int64_t written =
		(stat(recording->path, &status) == 0 ? MAX(status.st_mtime, 0) : 0) * SECOND;
	int64_t midnight = stamp_in_zone((written / DAY + 1) * DAY, recording->zone);

	while (midnight + time_of_day > written + SECOND && midnight >= DAY)
		midnight -= DAY;
	return MAX(midnight, 0);
}

static void advance(struct reader *reader, const GMatchInfo *match)
{
	struct recording *recording = reader->recording;
	int64_t seconds = match_time(match, "seconds", SECOND),
		time_of_day = stamp_time_of_day(match);

	if (time_of_day != NONE) {
		reader->midnight = reader->midnight == NONE
					   ? midnight_before(recording, time_of_day)
					   : reader->midnight;
		reader->midnight += reader->midnight + time_of_day < reader->now - DAY / 2 &&
						    reader->now < FOREVER
					    ? DAY
					    : 0;
		reader->now = reader->midnight + time_of_day;
		recording->used_zone = true;
	} else if (seconds != NONE) {
		reader->now =
			seconds < LONGEST_PAUSE ? MIN(reader->now + seconds, FOREVER) : seconds;
	} else {
		reader->now = MAX(reader->now, recording->last) + MICROSECOND;
		recording_lacks_times(
			recording,
			"it has no times, so calls are laid end to end; record with -tt -T");
	}
	recording->is_wall_clock |= time_of_day != NONE || seconds >= LONGEST_PAUSE;
}

static bool read_line(void *data, const char *line, bool is_cut G_GNUC_UNUSED)
{
	struct reader *reader = data;
	g_autoptr(GMatchInfo) match = match_line(LINE, line);

	if (!match)
		return add_frame(reader, line);
	end_stack(reader);
	advance(reader, match);

	/* Without -o, lines have no pid while there is only one process. */
	int64_t tid = match_int(match, "tid", match_int(match, "bare", reader->first_tid));
	struct task *task = task_for(reader, CLAMP(tid, 1, INT32_MAX));
	const char *rest = match_slice(match, "rest").text;

	reader->last = task;
	if (match_slice(match, "call").len)
		return read_call(reader, task, match_slice(match, "call"), rest);
	if (match_slice(match, "resumed").len)
		return read_resumed(reader, task, match_slice(match, "resumed"), rest);
	return read_note(reader, task, rest);
}

static bool read_file(struct recording *recording, GError **error)
{
	g_autoptr(GHashTable) tasks = g_hash_table_new_full(NULL, NULL, NULL, task_free);
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) frames = g_string_new(NULL);
	/* strace -ff names each file after its process. */
	const char *suffix = strrchr(recording->path, '.');
	int64_t tid = suffix && suffix[1 + strspn(suffix + 1, "0123456789")] == '\0'
			      ? g_ascii_strtoll(suffix + 1, NULL, 10)
			      : 0;
	struct reader reader = {
		recording,       tasks, named, NONE, .first_tid = tid ? tid : FIRST_MADE_UP_TID,
		.frames = frames
	};
	bool good = trace_text_read(recording, read_line, &reader, error);

	end_stack(&reader);
	return good;
}

static bool has_line(const char *line)
{
	g_autoptr(GMatchInfo) match = match_line(LINE, line);

	return match && match_slice(match, "call").len &&
	       (g_str_has_suffix(line, UNFINISHED) ||
		g_regex_match(compiled("\\) += (-?\\d|\\?)[^;]*$"), line, 0, NULL));
}

const struct file_format format_strace = { "strace", .has_line = has_line, .read = read_file };
