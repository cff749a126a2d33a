/* trace-cmd's trace.dat, versions 6 and 7, through libtracecmd. */
#include "base/error.h"
#include "input/files/recording.h"

static bool has_magic(const uint8_t *head, size_t len)
{
	return len >= 10 && memcmp(head, "\x17\x08\x44tracing", 10) == 0;
}

#ifdef HAVE_LIBTRACECMD
#include "dialect/names.h"

#include <errno.h>
#include <sys/wait.h>
#include <trace-cmd.h>
#include <unistd.h>

#define MAX_ELEMENTS 256
#define UNAME_OPTION 5
#define PROBE_SECONDS 120
/* Options come before the events in version 6, and may come after them in version 7. */
#define OPTIONS_WITHIN ((size_t)32 << 20)

struct reader {
	struct recording *recording;
	struct tep_handle *tep;
	GHashTable *functions; /* the addresses of those in `kallsyms` */
	GString *kallsyms;
};

static bool find_uname(struct source *about, const char *from, const char *end)
{
	for (const char *at = from + 6;
	     at < end && (at = memmem(at, (size_t)(end - at), "Linux ", 6)); at++) {
		/* A 2-byte id and a 4-byte size come first, in either byte order. */
		if (!(at[-6] == UNAME_OPTION && !at[-5]) && !(at[-5] == UNAME_OPTION && !at[-6]))
			continue;
		g_autofree char *text = g_strndup(at, MIN((size_t)(end - at), 512));
		g_auto(GStrv) words = g_strsplit(text, " ", 0);
		guint count = g_strv_length(words);

		if (count < 4)
			continue;
		about->hostname = g_strdup(words[1]);
		about->kernel = g_strdup(words[2]);
		about->machine = g_strdup(g_strchomp(words[count - 1]));
		return true;
	}
	return false;
}

/* The library reads the machine's name, release and kind, but has no way to ask for them. */
static void read_uname(struct recording *recording)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(recording->path, FALSE, NULL);
	size_t size = file ? g_mapped_file_get_length(file) : 0, part = MIN(size, OPTIONS_WITHIN);
	const char *start = size > 6 ? g_mapped_file_get_contents(file) : NULL;

	if (start && !find_uname(&recording->about, start, start + part))
		find_uname(&recording->about, start + size - part, start + size);
}

/* Where a field's bytes are. Empty if they lie outside the record. */
static struct slice locate(const struct reader *reader, const struct tep_format_field *field,
			   const struct tep_record *record)
{
	const char *data = record->data;
	int64_t offset = field->offset, len = field->size ? field->size : record->size - offset;

	if (field->flags & TEP_FIELD_IS_DYNAMIC && offset >= 0 && offset + 4 <= record->size) {
		uint32_t place = (uint32_t)tep_read_number(reader->tep, data + offset, 4);

		offset = (place & 0xffff) + (field->flags & TEP_FIELD_IS_RELATIVE ? offset + 4 : 0);
		len = place >> 16;
	}
	if (offset < 0 || offset >= record->size || len <= 0)
		return (struct slice){ "", 0 };
	return (struct slice){ data + offset, (size_t)MIN(len, record->size - offset) };
}

static int64_t number_in(const struct reader *reader, const char *at, size_t size, bool is_signed)
{
	uint64_t value = tep_read_number(reader->tep, at, (int)size);
	uint64_t sign = is_signed && size && size < 8 ? UINT64_C(1) << (size * 8 - 1) : 0;

	return (int64_t)((value ^ sign) - sign);
}

static size_t numbers_in(const struct reader *reader, struct slice bytes, size_t size,
			 int64_t *values)
{
	size_t count = size ? MIN(bytes.len / size, MAX_ELEMENTS) : 0;

	for (size_t i = 0; i < count; i++)
		values[i] = number_in(reader, bytes.text + i * size, size, false);
	return count;
}

static void add_function(const struct reader *reader, const struct tep_format_field *field,
			 int64_t address, const struct tep_record *record)
{
	const char *function = tep_find_function(reader->tep, (uint64_t)address);
	g_autofree char *number =
		function ? NULL : g_strdup_printf("0x%" PRIx64, (uint64_t)address);

	function = function ? function : number;
	if (g_str_has_prefix(field->event->name, "initcall_"))
		function = initcalls_name(reader->recording->initcalls, function,
					  g_str_equal(field->event->name, "initcall_start"),
					  tep_data_pid(reader->tep, (struct tep_record *)record),
					  (int64_t)record->ts);
	recording_text(reader->recording, g_str_equal(field->name, "func") ? "name" : field->name,
		       function);
}

static void add_field(const struct reader *reader, const struct tep_format_field *field,
		      const struct tep_record *record)
{
	static const char *const code[] = {
		"func", "function", "ip", "parent_ip", "call_site", NULL
	};
	struct slice bytes = locate(reader, field, record);
	int64_t values[MAX_ELEMENTS];

	if (field->flags & TEP_FIELD_IS_STRING || (!field->size && strstr(field->type, "char"))) {
		g_autofree char *text = g_strndup(bytes.text, bytes.len);

		recording_text(reader->recording, field->name, g_strchomp(text));
		return;
	}
	if (field->flags & TEP_FIELD_IS_ARRAY) {
		recording_ints(reader->recording, field->name, values,
			       numbers_in(reader, bytes, field->elementsize, values));
		return;
	}
	int64_t value =
		number_in(reader, bytes.text, bytes.len, field->flags & TEP_FIELD_IS_SIGNED);

	if (g_strv_contains(code, field->name))
		add_function(reader, field, value, record);
	else if (field->flags & TEP_FIELD_IS_POINTER)
		recording_hex(reader->recording, field->name, value);
	else
		recording_int(reader->recording, field->name, value);
}

/* The frames run to the end of the record, whatever size the field declares. */
static void add_stack(const struct reader *reader, struct tep_format_field field,
		      const struct tep_record *record)
{
	int64_t frames[MAX_ELEMENTS];

	field.size = 0;
	size_t count = numbers_in(reader, locate(reader, &field, record),
				  (size_t)tep_get_long_size(reader->tep), frames);

	for (size_t i = 0; i < count; i++) {
		uint64_t start = tep_find_function_address(reader->tep, (uint64_t)frames[i]);

		if (start && g_hash_table_add(reader->functions, g_memdup2(&start, sizeof start)))
			g_string_append_printf(reader->kallsyms, "%016" PRIx64 " T %s\n", start,
					       tep_find_function(reader->tep, start));
	}
	recording_stack(reader->recording, frames, count);
}

static bool add_record(const struct reader *reader, struct tep_record *record, int cpu)
{
	struct tep_event *event =
		record->size >= 8 ? tep_find_event_by_record(reader->tep, record) : NULL;

	if (record->missed_events)
		recording_lose(reader->recording, cpu,
			       record->missed_events > 0 ? record->missed_events : NONE);
	if (!event)
		return false;
	g_autofree char *name =
		ftrace_event_name(event->name, g_strcmp0(event->system, "irq_vectors") == 0);
	int tid = tep_data_pid(reader->tep, record);
	const struct tep_format_field *frames =
		g_str_equal(name, "kernel_stack") ? tep_find_field(event, "caller") : NULL;

	recording_begin(reader->recording, name);
	/* The file saves only each thread's last name, so prefer the names in scheduler events. */
	recording_thread(reader->recording, tid,
			 g_strcmp0(event->system, "ftrace") == 0 ||
					 !recording_declares(reader->recording, "sched_switch")
				 ? tep_data_comm_from_pid(reader->tep, tid)
				 : NULL);
	if (frames)
		add_stack(reader, *frames, record);
	for (const struct tep_format_field *field = event->format.fields; field && !frames;
	     field = field->next)
		add_field(reader, field, record);
	return recording_end(reader->recording, (int64_t)record->ts, cpu);
}

static void read_buffer(const struct reader *reader, struct tracecmd_input *input)
{
	for (int cpu = 0; cpu < MIN(tep_get_cpus(reader->tep), MAX_CPUS); cpu++)
		for (struct tep_record *record; (record = tracecmd_read_data(input, cpu));) {
			reader->recording->unread += !add_record(reader, record, cpu);
			tracecmd_free_record(record);
		}
}

/* Stacks are named as LTTng's are, from syms/kallsyms under the source's path. */
static void save_kallsyms(struct recording *recording, const GString *kallsyms)
{
	g_autofree char *folder =
		g_build_filename(recording->intake->scratch, "symbols-XXXXXX", NULL);

	if (!kallsyms->len || !g_mkdtemp(folder))
		return;
	g_autofree char *syms = g_build_filename(folder, "syms", NULL);
	g_autofree char *path = g_build_filename(syms, "kallsyms", NULL);

	if (g_mkdir_with_parents(syms, 0700) != 0 ||
	    !g_file_set_contents(path, kallsyms->str, -1, NULL))
		return;
	aliases_add(recording->intake->sources->aliases, folder, recording->path);
	recording->about.path = g_steal_pointer(&folder);
}

/* The library crashes on some files that are cut short, so another process opens it first. */
static bool is_safe_to_open(const char *path)
{
	pid_t pid = fork();
	int status = 0;

	if (pid == 0) {
		alarm(PROBE_SECONDS);
		tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS);
		_exit(0);
	}
	while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return status == 0;
}

static bool read_file(struct recording *recording, GError **error)
{
	struct tracecmd_input *input =
		is_safe_to_open(recording->path)
			? tracecmd_open(recording->path, TRACECMD_FL_LOAD_NO_PLUGINS)
			: NULL;

	if (!input)
		return fail(error, ERROR_FAILED,
			    "%s: libtracecmd cannot read it; it may be damaged or cut short",
			    recording->path);
	g_autoptr(GHashTable) functions =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_autoptr(GString) kallsyms = g_string_new(NULL);
	struct reader reader = { recording, tracecmd_get_tep(input), functions, kallsyms };

	recording->about.is_kernel = true;
	read_uname(recording);
	read_buffer(&reader, input);
	for (int i = 0; i < tracecmd_buffer_instances(input); i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(input, i);

		if (!instance)
			continue;
		read_buffer(&reader, instance);
		tracecmd_close(instance);
	}
	tracecmd_close(input);
	save_kallsyms(recording, kallsyms);
	return true;
}
#else
static bool read_file(struct recording *recording, GError **error)
{
	return fail(error, ERROR_UNSUPPORTED,
		    "%s: this ttop was built without libtracecmd; open what 'trace-cmd report -t' "
		    "prints",
		    recording->path);
}
#endif

const struct file_format format_trace_dat = { "trace-cmd", has_magic, .read = read_file };
