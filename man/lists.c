/*
 * Prints a page of the manual, with each list between its "begin" and "end" lines written afresh.
 */
#include "analysis/cause.h"
#include "base/units.h"
#include "query/table.h"
#include "ui/app/app.h"

#include <stdio.h>

#define BEGIN ".\\\" begin "
#define END ".\\\" end"

static void put_escaped(const char *text)
{
	for (; *text; text = g_utf8_next_char(text)) {
		gunichar letter = g_utf8_get_char(text);

		if (letter == '\\')
			fputs("\\e", stdout);
		else if (letter == '-')
			fputs("\\-", stdout);
		else if (letter > '~')
			printf("\\[u%04X]", letter);
		else
			putchar(*text);
	}
}

/* Unlike a tab stop, a tagged paragraph wraps long text. */
static void put_item(int indent, const char *name, const char *help)
{
	printf(".TP %dn\n\\fB", indent);
	put_escaped(name);
	fputs("\\fR\n\\&", stdout);
	put_escaped(help);
	putchar('\n');
}

static void put_keys(void)
{
	for (const struct binding *binding = bindings; binding->action; binding++) {
		g_autoptr(GString) keys = g_string_new(NULL);

		if (binding->section)
			printf(".PD\n.PP\n%s:\n.PD 0\n", binding->section);
		binding_describe(keys, binding);
		put_item(16, keys->str, binding->help);
	}
}

static void put_commands(void)
{
	const struct command_help *command;

	puts(".PP\n.PD 0");
	for (size_t i = 0; (command = commands_help(i)); i++)
		put_item(20, command->form, command->help);
}

static void put_tables(void)
{
	puts(".PP\n.PD 0");
	for (const struct table *const *table = tables; *table; table++)
		put_item(16, (*table)->name, (*table)->help);
}

static void put_causes(void)
{
	for (uint8_t id = 1; id <= cause_count; id++) {
		const struct cause *cause = causes[id];
		g_autoptr(GString) text = g_string_new(cause->manual);

		if (cause->threshold)
			g_string_append_printf(text, " Threshold: %s.",
					       format_duration(cause->threshold).text);
		put_item(16, cause_names[id - 1], text->str);
	}
}

static void put_columns(void)
{
	for (const struct table *const *each = tables; *each; each++) {
		const struct table *table = *each;
		g_autofree char *arguments =
			table->arguments ? g_strjoinv(", ", (char **)table->arguments) : NULL;

		printf(".PD\n.SS %s", table->name);
		if (arguments)
			printf("(%s)", arguments);
		fputs("\n\\&", stdout);
		put_escaped(table->help);
		puts("\n.PP\n.PD 0");
		for (const struct column *column = table->columns; column->name; column++)
			put_item(18, column->name, column->help);
	}
}

static bool put_list(const char *name)
{
	static const struct {
		const char *name;
		void (*put)(void);
	} lists[] = { { "keys:", put_keys },
		      { "commands:", put_commands },
		      { "tables:", put_tables },
		      { "causes:", put_causes },
		      { "columns:", put_columns } };

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		if (g_str_has_prefix(name, lists[i].name)) {
			lists[i].put();
			puts(".PD");
			return true;
		}
	return false;
}

int main(int argc, char **argv)
{
	g_autofree char *page = NULL;

	if (argc != 2 || !g_file_get_contents(argv[1], &page, NULL, NULL)) {
		fputs("usage: lists PAGE\n", stderr);
		return 2;
	}
	g_auto(GStrv) lines = g_strsplit(g_strchomp(page), "\n", -1);

	for (char **line = lines; *line; line++) {
		const char *first = *line;

		puts(first);
		if (!g_str_has_prefix(first, BEGIN))
			continue;
		do
			line++;
		while (*line && !g_str_has_prefix(*line, BEGIN) && !g_str_equal(*line, END));
		if (g_strcmp0(*line, END) != 0 || !put_list(first + strlen(BEGIN))) {
			fprintf(stderr, "%s: no such list, or it has no end: %s\n", argv[1], first);
			return 1;
		}
		puts(END);
	}
	return fflush(stdout) != 0;
}
