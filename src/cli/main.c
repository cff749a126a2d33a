#include "base/error.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/help.h"
#include "cli/home.h"
#include "cli/options.h"
#include "cli/pipes.h"

#include <locale.h>

enum {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_FOUND
};

const struct command *const commands[] = {
	&command_browse, &command_index,  &command_info,   &command_table, &command_sql,
	&command_path,   &command_why,    &command_cycles, &command_links, &command_flame,
	&command_screen, &command_export, &command_record, &command_watch, &command_cache,
	&command_diff,   &command_report, &command_cut,    &command_help,  NULL,
};

/* GLib leaves the "--" in place if an operand after it starts with a dash. */
static GPtrArray *collect_operands(int argc, char **argv)
{
	GPtrArray *operands = g_ptr_array_new();
	bool has_skipped = false;

	for (int i = 1; i < argc; i++)
		if (has_skipped || !(has_skipped = g_str_equal(argv[i], "--")))
			g_ptr_array_add(operands, argv[i]);
	g_ptr_array_add(operands, NULL);
	return operands;
}

/* What is neither a command nor a file may be a command that was mistyped. */
static void suggest_command(const char *operand, GError **error)
{
	g_autofree char *hint = command_hint(operand);
	g_autofree char *message = (*error)->message;

	(*error)->message =
		g_strconcat(message, g_file_test(operand, G_FILE_TEST_EXISTS) ? "" : hint, NULL);
}

static bool run_command(const struct command *command, char **operands, GError **error)
{
	struct pipes pipes = { 0 };
	/* The operands of these are a command to run. */
	bool has_sources = command != &command_record && command != &command_watch;
	bool good = !has_sources || pipes_copy(&pipes, operands, call.files.unpack_limit, error);

	call.pipes = pipes.aliases;
	if (good && call.pipes && call.follow)
		good = fail(error, ERROR_USAGE,
			    "--follow needs a file or a folder, and not a pipe");
	good = good && with_baseline(&call, command->run, error);
	if (!good && call.pipes) {
		g_autofree char *message = (*error)->message;

		(*error)->message = aliases_apply(call.pipes, message);
	}
	pipes_clear(&pipes);
	return good;
}

static bool run(int argc, char **argv, GError **error)
{
	if (!options_parse(&argc, &argv, error))
		return false;

	g_autoptr(GPtrArray) operands = collect_operands(argc, argv);
	const struct command *named = operands->pdata[0] ? command_named(operands->pdata[0]) : NULL;
	const struct command *command = named ? named : commands[0];

	if (wants_help)
		print_help(named);
	else if (wants_version)
		fputs("ttop " PACKAGE_VERSION "\n" OPTIONAL_PARTS, stdout);
	if (wants_help || wants_version)
		return true;
	if (!operands->pdata[0])
		return fail(error, ERROR_USAGE,
			    "name a trace folder, as in 'ttop my-trace'; see 'ttop --help'");

	const char *first = operands->pdata[0];

	call.operands = (const char *const *)operands->pdata + (named != NULL);
	call.arguments = options_quote(false);
	call.sources = options_quote(true);
	if (options_check(command, error) &&
	    run_command(command, (char **)operands->pdata + (named != NULL), error))
		return true;
	if (!named)
		suggest_command(first, error);
	return false;
}

/*
 * Only the character set comes from the locale, so that scripts see the same numbers everywhere.
 * SSH brings along the name of a locale that the server may lack.
 */
static void choose_character_set(void)
{
	if (setlocale(LC_CTYPE, ""))
		return;
	for (const char *const *name = (const char *[]){ "LC_ALL", "LC_CTYPE", "LANG", NULL };
	     *name; name++) {
		const char *locale = g_getenv(*name);

		if (locale && *locale) {
			setlocale(LC_CTYPE, text_contains(locale, "utf") ? "C.UTF-8" : "C");
			return;
		}
	}
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	choose_character_set();
	units_use_unicode(g_get_charset(NULL));
	signals_catch();
	home_choose_folders();
	bool good = run(argc, argv, &error);

	if ((fflush(stdout) != 0 || ferror(stdout)) && good)
		good = fail_errno(&error, "cannot write the output");
	signals_obey();
	if (good)
		return EXIT_DONE;
	complain("%s", error->message);
	if (error_is(error, ERROR_FOUND))
		return EXIT_FOUND;
	return error_is(error, ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILED;
}
