/* Writes a simulated kernel trace. The same options give the same events. */
#include "tests/bench/workload.h"

#define MAX_CPUS 512
#define MAX_THREADS 1000000

static int refuse(const char *why)
{
	g_printerr("generate: %s\nusage: generate FOLDER [--events N] [--cpus N] [--threads N] "
		   "[--seed N]\n",
		   why);
	return 2;
}

/* Streams left by a trace with more CPUs would become part of this one. */
static bool has_files(const char *folder)
{
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	return dir && g_dir_read_name(dir);
}

int main(int argc, char **argv)
{
	gint64 events = 10000000;
	int cpus = 4, threads = 40, seed = 1;
	const GOptionEntry entries[] = {
		{ "events", 0, 0, G_OPTION_ARG_INT64, &events, "about how many events", "N" },
		{ "cpus", 0, 0, G_OPTION_ARG_INT, &cpus, "how many CPUs", "N" },
		{ "threads", 0, 0, G_OPTION_ARG_INT, &threads, "how many long-lived threads", "N" },
		{ "seed", 0, 0, G_OPTION_ARG_INT, &seed, "the seed of every choice", "N" },
		{ NULL },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("FOLDER");
	g_autoptr(GError) error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		return refuse(error->message);
	if (argc != 2 || has_files(argv[1]))
		return refuse("name one new or empty folder");
	if (events < 1 || cpus < 1 || cpus > MAX_CPUS || threads < 1 || threads > MAX_THREADS)
		return refuse("counts start at 1, and end at " G_STRINGIFY(
			MAX_CPUS) " CPUs and " G_STRINGIFY(MAX_THREADS) " threads");
	struct kernel *kernel = kernel_new(argv[1], cpus, (uint32_t)seed);

	workload_run(kernel, threads, events);
	kernel_finish(kernel);
	return 0;
}
