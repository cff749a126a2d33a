/* Names for addresses, from whichever binaries and listings can be trusted to match. */
#pragma once

#include "base/base.h"

/* Each is an array of paths. */
struct symbol_sources {
	GPtrArray *sysroots, *listings;
};

/* A binary, where a process has it. */
struct module {
	const char *path;
	const char *build_id; /* in hex; "" if it has none, and NULL if the trace does not say */
	uint64_t base, size;  /* `size` is 0 for a program that is known only from an exec */
	bool is_pic;
	bool is_local;   /* it was traced on this machine */
	bool is_segment; /* it is only the part of the file that starts at `offset` */
	uint64_t offset;
};

/* The caller frees the texts. */
struct found_symbol {
	char *name, *place;
	bool is_named; /* and not just module+offset, or an address */
	bool is_tracer;
};

struct symbols;

/* It borrows `sources`, and adds strings to `warnings`. `start` is the trace's, since the epoch. */
struct symbols *symbols_new(const struct symbol_sources *sources, GPtrArray *warnings,
			    int64_t start);
void symbols_free(struct symbols *symbols);

/* `module` may be NULL. A return address is looked up as the call before it. */
struct found_symbol symbols_in_process(struct symbols *symbols, const struct module *module,
				       uint64_t address, bool is_return);

/* `trace` is the folder of the kernel's trace. */
struct found_symbol symbols_in_kernel(struct symbols *symbols, const char *trace, uint64_t address,
				      bool is_return);

/* Whether a function of the kernel's is part of a tracer. */
bool is_tracing_function(const char *name);
