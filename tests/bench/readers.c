/* Measures how long each reader takes for an event, and its memory. Or only writes their inputs. */
#include "tests/bench/folder.h"
#include "tests/bench/formats.h"
#include "tests/bench/process.h"

#include <glib/gstdio.h>

#define USAGE "usage: readers TTOP EVENTS... | readers --write EVENTS"
#define MIB 1048576.0

static void write_input(const struct generator *generator, const char *path, int64_t events)
{
	FILE *out = fopen(path, "we");

	if (out)
		generator->write(out, events);
	if (!out || ferror(out) || fclose(out) != 0)
		die("cannot write %s", path);
}

static void measure(const struct generator *generator, const char *ttop, int64_t events)
{
	g_autofree char *path = g_strconcat("bench-input.", generator->name, NULL);

	write_input(generator, path, events);
	cache_empty();

	struct usage usage = process_run((const char *[]){ ttop, "index", path, NULL }, NULL);

	printf("%-12s %9" PRId64 " events  %6.0f ns per event  %5.1f MiB at most\n",
	       generator->name, events, (double)usage.wall / (double)events,
	       (double)usage.peak / MIB);
	fflush(stdout);
	g_unlink(path);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		die(USAGE);
	cache_make();
	for (const struct generator *generator = generators; generator->name; generator++)
		for (int i = 2; i < argc; i++) {
			int64_t events = g_ascii_strtoll(argv[i], NULL, 10);

			if (events < 1)
				die(USAGE);
			if (g_str_equal(argv[1], "--write"))
				write_input(generator, generator->name, events);
			else
				measure(generator, argv[1], events);
		}
	return 0;
}
