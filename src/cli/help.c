#include "cli/help.h"

#include "base/error.h"
#include "base/spelling.h"
#include "cli/options.h"

const struct command *command_named(const char *name)
{
	for (const struct command *const *command = commands + 1; *command; command++)
		if (g_str_equal(name, (*command)->name))
			return *command;
	return NULL;
}

char *command_hint(const char *typed)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (const struct command *const *command = commands + 1; *command; command++)
		g_string_append_printf(names, "%s ", (*command)->name);
	return spelling_hint(typed, names->str);
}

/* A command's own help leaves out the names of the commands that an option is for. */
static void print_option(const struct option *option, bool names_commands)
{
	g_autofree char *form = g_strjoin(" ", option->name, option->value, NULL);
	const char *colon = strstr(option->help, ": ");
	g_autofree char *first = g_strndup(option->help, strcspn(option->help, ",:"));

	printf("  --%-17s %s\n", form,
	       colon && !names_commands && command_named(first) ? colon + 2 : option->help);
}

static void print_all(void)
{
	puts("ttop shows what happened in a Linux trace, and why.\n\nUsage:");
	for (size_t i = 0; commands[i]; i++) {
		g_autofree char *form =
			g_strconcat(commands[i]->name, i ? " " : "", commands[i]->operands, NULL);

		printf("  ttop %-26s %s\n", form, commands[i]->help);
	}
	puts("\nA SOURCE is a trace, a log, an archive, any folder above them, or a "
	     "store.\n\nOptions:");
	for (const struct option *option = options; option->name; option++)
		print_option(option, true);
	puts("\nIn the browser, ? lists the keys. 'man ttop' has the rest.");
}

void print_help(const struct command *command)
{
	if (!command) {
		print_all();
		return;
	}
	printf("Usage: ttop %s %s\n  %s\n%s", command->name, command->operands, command->help,
	       command->takes ? "\nOptions:\n" : "");
	for (const struct option *option = options; option->name; option++)
		if (option->group & command->takes)
			print_option(option, false);
	printf("\nExamples:\n  ttop %s\n  ttop %s\n\n'ttop --help' has the options that all "
	       "commands share, such as --format.\n",
	       command->examples[0], command->examples[1]);
}

static bool run(const struct invocation *own, GError **error)
{
	const char *name = own->operands[0];
	g_autofree char *hint = command_hint(name ? name : "");

	if (name && !command_named(name))
		return fail(error, ERROR_USAGE, "no command is called '%s'%s; see 'ttop --help'",
			    name, hint);
	print_help(name ? command_named(name) : NULL);
	return true;
}

const struct command command_help = { "help", "[COMMAND]", "a command's options, and two examples",
				      0,      run,         { "help why", "record --help" } };
