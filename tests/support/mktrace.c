/*
 * mktrace FOLDER [host=NAME] [kernel=RELEASE] [domain=ust] [contexts=FIELDS] [order=be] < SCRIPT
 *
 * Writes a trace from lines "NS CPU EVENT FIELD=VALUE...", which are split as a shell would. A
 * value is a number, a list [1,2] or a text with C escapes. Contexts come first. Some events are
 * short:
 *
 *   switch NAME/TID STATE NAME/TID [PRIO]
 *   waking NAME/TID, and likewise wakeup and wakeup_new
 *   fork NAME/TID NAME/TID [PID]       exit NAME/TID
 *   +CALL FIELD=VALUE...               -CALL RESULT FIELD=VALUE...
 *   begin                              the CPU's stream starts here
 *   lost COUNT                         its packet ends here, after dropping events
 */
#include "tests/support/recorder.h"

#include <stdio.h>

static char *task_fields(const char *task, const char *prefix)
{
	const char *slash = strrchr(task, '/');

	g_assert(slash);
	return g_strdup_printf("%scomm='%.*s' %stid=%s", prefix, (int)(slash - task), task, prefix,
			       slash + 1);
}

/* A thread keeps the priority that it was last given. */
static const char *prio_of(const char *task, const char *given)
{
	static GData *prios;

	if (given)
		g_datalist_set_data(&prios, task, (void *)g_intern_string(given));
	return g_datalist_get_data(&prios, task) ? g_datalist_get_data(&prios, task) : "20";
}

/* The long form of a short event, or NULL. */
static char *expand(char **words, int cpu)
{
	g_autofree char *first = NULL;
	g_autofree char *second = NULL;

	if (g_str_equal(words[0], "switch")) {
		first = task_fields(words[1], "prev_");
		second = task_fields(words[3], "next_");
		return g_strdup_printf("sched_switch %s prev_prio=%s prev_state=%s %s next_prio=%s",
				       first, prio_of(words[1], NULL), words[2], second,
				       prio_of(words[3], words[4]));
	}
	if (g_str_equal(words[0], "fork")) {
		first = task_fields(words[1], "parent_");
		second = task_fields(words[2], "child_");
		return g_strdup_printf("sched_process_fork %s parent_pid=%s %s child_pid=%s", first,
				       strrchr(words[1], '/') + 1, second,
				       words[3] ? words[3] : strrchr(words[2], '/') + 1);
	}
	if (g_str_equal(words[0], "exit"))
		return g_strdup_printf("sched_process_exit %s prio=20",
				       first = task_fields(words[1], ""));
	if (g_str_has_prefix(words[0], "wak"))
		return g_strdup_printf("sched_%s %s prio=20 target_cpu=%d", words[0],
				       first = task_fields(words[1], ""),
				       words[2] ? (int)g_ascii_strtoll(words[2], NULL, 10) : cpu);
	return NULL;
}

static void expand_call(char **words)
{
	g_autofree char *name = words[0];

	words[0] = g_strconcat(name[0] == '+' ? "syscall_entry_" : "syscall_exit_", name + 1, NULL);
	for (char **word = words + 1; *word; word++)
		if (!strchr(*word, '=')) {
			g_autofree char *result = *word;

			*word = g_strconcat("ret=", result, NULL);
		}
}

static char type_of(const char *field)
{
	const char *value = strchr(field, '=') + 1;
	char *end;

	g_ascii_strtoll(value, &end, 0);
	if (*value == '[')
		return strstr(field, "addr=") || strstr(field, "fds=") ? 'y' : 'a';
	if (*value && !*end)
		return 'l';
	return strstr(field, "comm=") ? 'c' : 's';
}

static void put_value(struct recorder *recorder, const char *field)
{
	const char *value = strchr(field, '=') + 1;
	g_autofree char *text = g_strcompress(value);
	g_auto(GStrv) items = g_strsplit(value + (*value != '\0'), ",", -1);
	char type = type_of(field);
	bool is_list = *value == '[';

	if (type == 'l')
		recorder_int(recorder, g_ascii_strtoll(value, NULL, 0), 8);
	else if (!is_list)
		recorder_text(recorder, text, type == 'c' ? 16 : 0);
	else
		recorder_int(recorder, value[1] == ']' ? 0 : g_strv_length(items), 4);
	for (char **item = items; is_list && value[1] != ']' && *item; item++)
		recorder_int(recorder, g_ascii_strtoll(*item, NULL, 0), type == 'a' ? 4 : 1);
}

struct script {
	struct recorder *recorder;
	GHashTable *classes; /* ids plus one, by name and fields */
	guint context_count;
};

static void put_event(const struct script *script, int cpu, int64_t ts, char **words)
{
	g_autoptr(GString) fields = g_string_new(NULL);

	for (char **word = words + 1 + script->context_count; *word; word++)
		g_string_append_printf(fields, "%c:%.*s ", type_of(*word), (int)strcspn(*word, "="),
				       *word);
	char *key = g_strconcat(words[0], " ", fields->str, NULL);
	int id = GPOINTER_TO_INT(g_hash_table_lookup(script->classes, key)) - 1;

	if (id < 0)
		id = recorder_declare(script->recorder, words[0], fields->str);
	g_hash_table_insert(script->classes, key, GINT_TO_POINTER(id + 1));
	recorder_event(script->recorder, cpu, ts, id);
	for (char **word = words + 1; *word; word++)
		put_value(script->recorder, *word);
}

static void run_line(const struct script *script, const char *line)
{
	g_auto(GStrv) words = NULL;
	g_auto(GStrv) expanded = NULL;

	if (!g_shell_parse_argv(line, NULL, &words, NULL))
		return;
	int64_t ts = g_ascii_strtoll(words[0], NULL, 10);
	int cpu = (int)g_ascii_strtoll(words[1], NULL, 10);
	g_autofree char *long_form = expand(words + 2, cpu);

	if (strchr("+-", words[2][0]))
		expand_call(words + 2);
	if (g_str_equal(words[2], "begin"))
		recorder_begin(script->recorder, cpu, ts);
	else if (g_str_equal(words[2], "lost"))
		recorder_close_packet(script->recorder, cpu, ts,
				      g_ascii_strtoll(words[3], NULL, 10));
	else
		put_event(script, cpu, ts,
			  long_form && g_shell_parse_argv(long_form, NULL, &expanded, NULL)
				  ? expanded
				  : words + 2);
}

static const char *option(char **argv, const char *prefix)
{
	for (; *argv; argv++)
		if (g_str_has_prefix(*argv, prefix))
			return *argv + strlen(prefix);
	return NULL;
}

int main(int argc, char **argv)
{
	g_assert(argc > 1);
	struct recorder_options options = { option(argv, "host="), option(argv, "kernel="),
					    option(argv, "domain="), option(argv, "contexts="),
					    option(argv, "order=be") != NULL };
	g_auto(GStrv) contexts = g_strsplit(options.contexts ? options.contexts : "", " ", -1);
	g_autoptr(GHashTable) classes =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct script script = { recorder_new(argv[1], options), classes, g_strv_length(contexts) };
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) > 0)
		run_line(&script, line);
	free(line);
	recorder_finish(script.recorder);
	return 0;
}
