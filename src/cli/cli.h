/* What the commands share: the parsed command line, and the way to a store. */
#pragma once

#include "analysis/flame.h"
#include "index/session.h"
#include "query/export.h"
#include "query/query.h"
#include "ui/browser.h"

/* Options that only some commands take. */
enum option_group {
	TAKES_TIMES = 1 << 0,    /* --from --to */
	TAKES_THREADS = 1 << 18, /* --tid --pid --comm --host */
	TAKES_RANGE = TAKES_TIMES | TAKES_THREADS,
	TAKES_TABLE = 1 << 1,  /* --where --group --sort --all-columns */
	TAKES_SCREEN = 1 << 2, /* --keys --size */
	TAKES_SUMMARY = 1 << 3,
	TAKES_LIMIT = 1 << 14,
	TAKES_BEFORE = 1 << 15,
	TAKES_INSTANT = 1 << 4, /* --at --fail-on */
	TAKES_EVENTS = 1 << 5,  /* --begin --end --id */
	TAKES_DOT = 1 << 6,     /* --format dot */
	TAKES_WEIGHT = 1 << 7,
	TAKES_OUTPUT = 1 << 8,
	TAKES_PICTURES = 1 << 9,   /* --format svg and perfetto */
	TAKES_DOCUMENTS = 1 << 11, /* --format markdown and html */
	TAKES_FOLLOW = 1 << 13,
	TAKES_RECORD = 1 << 10, /* the rest of struct record_options */
	TAKES_TRACER = 1 << 12, /* --tracer --profile --for --max-size */
	TAKES_WATCH = 1 << 16,  /* --on --window --interval --keep */
	TAKES_PROVISIONAL = 1 << 17,
};

/* What --format may ask for besides rows. */
enum drawing {
	DRAWING_NONE,
	DRAWING_DOT,
	DRAWING_SVG,
	DRAWING_PERFETTO,
	DRAWING_MARKDOWN,
	DRAWING_HTML
};

struct record_options {
	char *duration, *profile, *threshold, *trigger, *tracer, *max_size;
	char **on, *window, *interval, *keep;
	gboolean stacks, python, snapshot, userspace, dry_run, no_open;
};

struct invocation {
	const char *const *operands; /* after the command's name; ends with NULL */
	char *store, *from, *to, *tid, *host, *where, *group, *sort, *limit, *keys, *size;
	char *pid, *comm, *at, *fail_on, *begin, *end, *id;
	int width, height; /* what `size` says, once it has been read */
	char *arguments;   /* options and operands, quoted for a shell */
	char *sources; /* the same, but only the operands and the options that say how to read them
			*/
	gboolean summary, all_columns, follow, provisional;
	enum drawing drawing;
	char *output, *irq_off, **offsets, **vcpus;
	char *sysroot, **symbols, **views;
	char *before;
	const struct baseline *baseline; /* its store, within with_baseline() */
	enum flame_weight weight;
	enum format format;
	enum reader_choice reader;
	struct file_options files;
	struct record_options record;
	const GPtrArray *pipes; /* aliases of the operands that are copies of pipes, or NULL */
};

struct command {
	const char *name, *operands, *help;
	unsigned takes;
	bool (*run)(const struct invocation *call, GError **error);
	const char *examples[2]; /* what follows "ttop " */
};

extern const struct command command_browse, command_index, command_info, command_table, command_sql,
	command_path, command_why, command_cycles, command_links, command_flame, command_screen,
	command_cache, command_record, command_export, command_diff, command_report, command_cut,
	command_watch, command_help;

/* The first has no name: it runs when none is given. The list ends with NULL. */
extern const struct command *const commands[];

/* Whether --tid, --pid or --comm is given. */
static inline bool names_thread(const struct invocation *call)
{
	return call->tid || call->pid || call->comm;
}

/* A finished store, and the scan that the shared options ask for. */
struct workspace {
	struct session *session;
	struct store *store;
	struct scan scan;
	int64_t tid; /* or NONE; of several threads that the options name, the busiest */
};

typedef bool (*workspace_task)(const struct invocation *call, struct workspace *space,
			       GError **error);

/* Indexes `sources` if need be, and runs `task`. A cached store that proves damaged is rebuilt. */
bool with_workspace(const struct invocation *call, const char *const *sources, workspace_task task,
		    GError **error);

typedef bool (*output_writer)(const struct invocation *call, struct workspace *space, FILE *file,
			      GError **error);

/* Writes to the file of -o, or else to standard output. */
bool write_output(const struct invocation *call, struct workspace *space, output_writer write,
		  GError **error);

typedef bool (*command_body)(const struct invocation *call, GError **error);

/* Runs `body`. With --before, it first indexes that trace, and --tid then names a thread of it. */
bool with_baseline(const struct invocation *call, command_body body, GError **error);

/* Prints what changed from the invocation's baseline to this store. */
bool print_diff(const struct invocation *call, struct workspace *space, GError **error);

/* Starts a session for `sources`, and prints its warning. A `live` one is for the browser. */
struct session *start_session(const struct invocation *call, const char *const *sources, bool live,
			      bool rebuild, GError **error);

/* Reads --from, --to, --host, --tid, --pid and --comm against a store. */
bool read_range_options(const struct invocation *call, struct workspace *space, GError **error);

/* Checks the syntax of those options, so that a mistake is reported before indexing. */
bool check_range_options(const struct invocation *call, GError **error);

bool read_count(const char *option, const char *text, int64_t *count, GError **error);

/* Says on standard error which events a table lacks, if it does. */
void warn_of_needs(const struct workspace *space, const struct table *table);

bool print_info(const struct invocation *call, struct workspace *space, GError **error);

/* Prints what `ttop watch` has caught in a folder. */
bool print_catches(const struct invocation *call, const char *folder);

/* Where the browser starts. The caller frees *name, which the result points to. */
struct browser_options browser_options_of(const struct invocation *call, char **name);
